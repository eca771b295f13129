"""Track a built-in scene and write a video to look at."""

import argparse
from pathlib import Path

from bmvos_ros.cli.options import add_overwrite_option, add_tracker_options, open_tracker
from bmvos_ros.cli.result_folder import OVERLAY, ResultFolder
from bmvos_ros.cli.track import follow
from bmvos_ros.media.demo_scene import FRAMES, NAMES, DemoScene
from bmvos_ros.media.footage import Footage


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("runs/demo"), help="default: %(default)s")
    add_overwrite_option(parser)
    add_tracker_options(parser)


def run(arguments: argparse.Namespace) -> None:
    folder, scene = ResultFolder(arguments.out, arguments.overwrite), DemoScene()
    footage = Footage(((f"{i:05d}", scene.render(i)[0]) for i in range(FRAMES)), FRAMES)
    first_mask = scene.render(0)[1]
    folder.write(follow(open_tracker(arguments), footage, first_mask, NAMES), footage.rate_hz)
    print(arguments.out / OVERLAY)
