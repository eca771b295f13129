"""Time each model, engine and interface beside SAM 2.1 tiny, in one run."""

import argparse
import contextlib
import importlib.util
import json
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from bmvos_ros.benchmark.cases import RIVAL, SAM, Case, Measurement, all_cases
from bmvos_ros.benchmark.clips import Clip, clips_for, shortened, write_demo
from bmvos_ros.benchmark.contenders import Setup
from bmvos_ros.benchmark.in_command import time_command
from bmvos_ros.benchmark.in_python import Contender
from bmvos_ros.benchmark.report import HEADER, Row, draw, without_figures
from bmvos_ros.cli.options import add_device_option, add_overwrite_option, add_threads_option
from bmvos_ros.errors import InputError, needing_extra, one_line
from bmvos_ros.files import check_replaceable, replacing
from bmvos_ros.training.videos import Video, find_videos

_FIGURES, _PICTURE = "benchmark.json", "speed-accuracy.png"
_MOST_FRAMES = 1000


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "root", nargs="?", type=Path, help="videos, as for `evaluate` (default: a drawn scene)"
    )
    parser.add_argument("--videos", nargs="+", metavar="NAME", help="use only these")
    parser.add_argument("--frames", type=int, default=30, help="of each video (default: 30)")
    parser.add_argument(
        "--only", nargs="+", default=["*"], metavar="CASE", help="names of cases, with wildcards"
    )
    parser.add_argument("--list", action="store_true", help="only name the cases")
    parser.add_argument("--rival", type=Path, metavar="FILE", help="a Python file with `follow`")
    parser.add_argument(
        "--random-weights", action="store_true", help="download no model, and give no score"
    )
    parser.add_argument("--out", type=Path, help=f"folder for {_FIGURES} and {_PICTURE}")
    add_overwrite_option(parser)
    add_device_option(parser)
    add_threads_option(parser)


def run(arguments: argparse.Namespace) -> None:
    cases, out = _chosen_cases(arguments.only), arguments.out
    if arguments.list:
        print(*(case.name for case in cases), sep="\n")
        return
    _check(arguments)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        if arguments.root:
            videos = find_videos(arguments.root, None, None, arguments.videos)
        else:
            videos = [write_demo(scratch, arguments.frames)]
        videos = [shortened(video, arguments.frames) for video in videos]
        setup = Setup(
            arguments.device, arguments.threads, arguments.rival, arguments.random_weights, scratch
        )
        with contextlib.closing(Contender(setup)) as fast:
            _report(cases, videos, fast, setup, out)


def _report(
    cases: list[Case], videos: list[Video], fast: Contender, setup: Setup, out: Path | None
) -> None:
    fast.play(clips_for(Case(), videos)[0])  # Bad options fail here, before any table.
    rows, failed = [], []
    print(HEADER)
    for case in cases:
        if reason := _why_not(case, setup):
            print(without_figures(case, f"not run: {reason}"), flush=True)
            continue
        try:
            rows.append(_measure(case, videos, fast, setup))
        except Exception as error:  # noqa: BLE001 - the other cases are still worth having
            failed.append(case.name)
            print(without_figures(case, f"failed: {one_line(error)}"), flush=True)
            continue
        print(rows[-1], flush=True)
        if out:  # After each case, so that an interrupted run keeps what it has.
            with replacing(out / _FIGURES) as figures, replacing(out / _PICTURE) as picture:
                figures.write_text(json.dumps([row.record() for row in rows], indent=1))
                draw(rows, picture)
    if failed:
        raise InputError(f"these cases failed: {', '.join(failed)}")


def _chosen_cases(patterns: list[str]) -> list[Case]:
    for pattern in patterns:
        if not any(fnmatchcase(case.name, pattern) for case in all_cases()):
            raise InputError(f"no case is called {pattern!r}; `--list` names them")
    return [case for case in all_cases() if any(fnmatchcase(case.name, p) for p in patterns)]


def _check(arguments: argparse.Namespace) -> None:
    if not 2 <= arguments.frames <= _MOST_FRAMES:
        raise InputError(f"--frames must be 2 to {_MOST_FRAMES}, not {arguments.frames}")
    if arguments.videos and not arguments.root:
        raise InputError("--videos needs the folder that holds them")
    if arguments.rival and not arguments.rival.is_file():
        raise InputError(f"{arguments.rival} does not exist")
    if out := arguments.out:
        with needing_extra("train"):
            importlib.import_module("matplotlib")
        check_replaceable([out / _FIGURES, out / _PICTURE], arguments.overwrite)
        out.mkdir(parents=True, exist_ok=True)


def _measure(case: Case, videos: list[Video], fast: Contender, setup: Setup) -> Row:
    """`fast` plays each clip just before the case does, since a machine's speed wanders."""
    references, clips = [], []
    with contextlib.closing(Contender(setup)) as contender:
        for usual, clip in zip(clips_for(Case(), videos), clips_for(case, videos), strict=True):
            references.append(fast.play(usual))
            clips.append(_play(clip, contender, setup))
    return Row.of(case, clips, references)


def _play(clip: Clip, contender: Contender, setup: Setup) -> Measurement:
    if clip.case.interface == "node":
        from bmvos_ros.ros.timing import time_node

        return time_node(clip, setup)
    if clip.case.interface != "python":
        return time_command(clip, setup)
    measured = contender.play(clip)
    if clip.case.model == RIVAL or (setup.random_weights and clip.case.model != "fast"):
        measured.score = None
    return measured


def _why_not(case: Case, setup: Setup) -> str:
    if case.model == RIVAL and not setup.rival:
        return "needs --rival"
    if case.model == SAM and not importlib.util.find_spec("transformers"):
        return "needs the prompts extra"
    if case.interface == "node" and not all(
        map(importlib.util.find_spec, ["rclpy", "bmvos_ros.msg"])
    ):
        return "needs ROS 2 and the built package"
    return ""
