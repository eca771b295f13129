"""Score J, F and J&F on a data set in the DAVIS or YouTube-VOS layout."""

import argparse
import json
from pathlib import Path
from statistics import fmean

from tqdm import tqdm

from bmvos_ros.cli.options import add_tracker_options, open_tracker
from bmvos_ros.errors import InputError
from bmvos_ros.training.evaluation import Score, saved_labels, score_video, tracked_labels
from bmvos_ros.training.videos import find_videos


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, help="holds JPEGImages and Annotations")
    parser.add_argument("--split", help="a list in ImageSets (default: val, where there is one)")
    parser.add_argument("--year", choices=["2016", "2017"], help="default: the latest in ImageSets")
    parser.add_argument("--videos", nargs="+", metavar="NAME", help="score only these")
    parser.add_argument("--results", type=Path, help="score VIDEO/FRAME.png here; do not track")
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    add_tracker_options(parser)


def run(arguments: argparse.Namespace) -> None:
    videos = find_videos(arguments.root, arguments.split, arguments.year, arguments.videos)
    tracker = None if arguments.results else open_tracker(arguments)
    scores: dict[str, Score] = {}
    for video in tqdm(videos, unit="video", disable=None):
        predict = tracked_labels(tracker) if tracker else saved_labels(arguments.results, video)
        scores |= {f"{video.name}/{i}": score for i, score in score_video(video, predict).items()}
    if not scores:
        raise InputError(f"{arguments.root} has no labels to score beyond each object's first")
    mean = Score(*(fmean(column) for column in zip(*scores.values(), strict=True)))
    if arguments.json:
        objects = {name: _percentages(score) for name, score in scores.items()}
        print(json.dumps(_percentages(mean) | {"objects": objects}))
        return
    width = max(len(name) for name in [*scores, "object"])
    print(f"{'object':{width}}", *(f"{measure:>5}" for measure in _percentages(mean)))
    for name, score in [*scores.items(), ("mean", mean)]:
        print(f"{name:{width}}", *(f"{value:5.1f}" for value in _percentages(score).values()))


def _percentages(score: Score) -> dict[str, float]:
    return {"J": 100 * score.j, "F": 100 * score.f, "J&F": 50 * (score.j + score.f)}
