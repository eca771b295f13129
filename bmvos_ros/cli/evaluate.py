"""Score J and F on videos in the DAVIS or YouTube-VOS layout, or PCK on photos with keypoints."""

import argparse
import json
from dataclasses import fields
from pathlib import Path
from statistics import fmean

import numpy as np
from tqdm import tqdm

from bmvos_ros.cli.options import add_tracker_options, open_tracker
from bmvos_ros.correspondence.descriptions import Method
from bmvos_ros.errors import InputError
from bmvos_ros.training.evaluation import (
    Score,
    from_boxes,
    saved_labels,
    score_video,
    tracked_labels,
)
from bmvos_ros.training.keypoint_sets import INDEX, read_categories
from bmvos_ros.training.videos import find_videos

Row = dict[str, float]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("root", type=Path, help=f"holds JPEGImages and Annotations, or {INDEX}")
    parser.add_argument("--split", help="default: val for videos, test for keypoints")
    parser.add_argument("--json", action="store_true", help="print JSON, not a table")
    add_tracker_options(parser)
    videos = parser.add_argument_group("videos")
    videos.add_argument("--year", choices=["2016", "2017"], help="default: the latest in ImageSets")
    videos.add_argument("--videos", nargs="+", metavar="NAME", help="score only these")
    source = videos.add_mutually_exclusive_group()
    source.add_argument("--results", type=Path, help="score VIDEO/FRAME.png here; do not track")
    source.add_argument("--from-box", action="store_true", help="give only each object's box")
    photos = parser.add_argument_group("keypoints")
    photos.add_argument(
        "--region",
        choices=["given", "detector", "none"],
        default="given",
        help="default: the given box, else the detector's",
    )
    stages = [stage.name for stage in fields(Method)]
    photos.add_argument("--without", nargs="+", choices=stages, default=[], help="for ablations")
    photos.add_argument("--pairs", type=int, metavar="N", help="at most this many per category")


def run(arguments: argparse.Namespace) -> None:
    has_keypoints = (arguments.root / INDEX).exists()
    rows, mean = (_score_keypoints if has_keypoints else _score_videos)(arguments)
    title, key = ("category", "categories") if has_keypoints else ("object", "objects")
    if arguments.json:
        print(json.dumps(mean | {key: rows}))
        return
    width = max(len(name) for name in [*rows, title])
    print(f"{title:{width}}", *(f"{measure:>5}" for measure in mean))
    for name, row in [*rows.items(), ("mean", mean)]:
        print(f"{name:{width}}", *(f"{value:{max(5, len(m))}.1f}" for m, value in row.items()))


def _score_videos(arguments: argparse.Namespace) -> tuple[dict[str, Row], Row]:
    videos = find_videos(arguments.root, arguments.split, arguments.year, arguments.videos)
    tracker = None if arguments.results else open_tracker(arguments)
    scores: dict[str, Score] = {}
    for video in tqdm(videos, unit="video", disable=None):
        predict = tracked_labels(tracker) if tracker else saved_labels(arguments.results, video)
        predict = from_boxes(predict, arguments.device) if arguments.from_box else predict
        scores |= {f"{video.name}/{i}": score for i, score in score_video(video, predict).items()}
    if not scores:
        raise InputError(f"{arguments.root} has no labels to score beyond each object's first")

    def row(score: Score) -> Row:
        return {"J": 100 * score.j, "F": 100 * score.f, "J&F": 50 * (score.j + score.f)}

    mean = Score(*(fmean(column) for column in zip(*scores.values(), strict=True)))
    return {name: row(score) for name, score in scores.items()}, row(mean)


def _score_keypoints(arguments: argparse.Namespace) -> tuple[dict[str, Row], Row]:
    if arguments.pairs is not None and arguments.pairs < 1:
        raise InputError(f"--pairs must be 1 or more, not {arguments.pairs}")
    categories = read_categories(arguments.root, arguments.split or "test")

    from bmvos_ros.correspondence.matcher import Matcher
    from bmvos_ros.training.keypoint_scoring import MEASURES, ordered_pairs, score_pairs

    method = Method(**dict.fromkeys(arguments.without, False))
    matcher = Matcher(arguments.device, arguments.weights, method)
    correct: dict[str, np.ndarray] = {}
    for name, photos in categories.items():
        pairs = ordered_pairs(photos, arguments.pairs)
        scored = score_pairs(pairs, matcher, arguments.region)
        points = np.vstack(
            [*tqdm(scored, name, len(pairs), leave=False, unit="pair", disable=None)]
        )
        correct |= {name: points} if len(points) else {}
    if not correct:
        raise InputError(f"no two photos of {arguments.root} share a keypoint")

    def row(points: np.ndarray) -> Row:
        return {f"PCK-{m}": 100 * float(v) for m, v in zip(MEASURES, points.mean(0), strict=True)}

    return {name: row(points) for name, points in correct.items()}, row(
        np.vstack([*correct.values()])
    )
