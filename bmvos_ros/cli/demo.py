"""Track a built-in scene and write a video to look at."""

import argparse
from pathlib import Path

from bmvos_ros.cli.options import add_overwrite_option, add_tracker_options
from bmvos_ros.cli.result_folder import OVERLAY, ResultFolder
from bmvos_ros.cli.sources import footage_source
from bmvos_ros.cli.track import follow
from bmvos_ros.media.demo_scene import FRAMES, NAMES, DemoScene
from bmvos_ros.media.footage import Footage
from bmvos_ros.stream.prompts import Prompt


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, default=Path("runs/demo"), help="default: %(default)s")
    add_overwrite_option(parser)
    add_tracker_options(parser)


def run(arguments: argparse.Namespace) -> None:
    folder, scene = ResultFolder(arguments.out, arguments.overwrite), DemoScene()
    footage = Footage(((f"{i:05d}", scene.render(i)[0]) for i in range(FRAMES)), FRAMES)
    follow(arguments, footage_source(footage), Prompt(scene.render(0)[1], NAMES), folder)
    print(arguments.out / OVERLAY)
