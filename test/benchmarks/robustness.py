"""Score a model on the suite of robot scenes, and on real videos in which the object leaves."""

import argparse
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np
from benchmarks import episodes, scenes

from bmvos_ros.cli.options import add_tracker_options
from bmvos_ros.media.masks import present_ids
from bmvos_ros.tracking import Tracker
from bmvos_ros.training.scoring import contour_accuracy, region_similarity


class Row(NamedTuple):
    """One object on one labelled frame."""

    frame: int
    id: int
    shown: float  # Its true area over that of its first mask.
    reported: bool
    confidence: float
    right: bool  # Most of the mask is on the object.
    j: float
    f: float


def play(tracker, episode, restart=True):
    ids = present_ids(episode[0][1])
    if restart:
        tracker.reset()
        tracker.add(*episode[0], ids=ids)
    rows = []
    for index, (frame, truth) in list(enumerate(episode))[restart:]:
        result = tracker.step(frame)
        for item in result.objects if truth is not None else ():
            ours, true = result.labels == item.id, truth == item.id
            shown = np.count_nonzero(true) / np.count_nonzero(episode[0][1] == item.id)
            right = 2 * np.count_nonzero(ours & true) > item.area
            scores = region_similarity(ours, true), contour_accuracy(ours, true)
            seen = item.centroid is not None
            rows.append(Row(index, item.id, shown, seen, item.confidence, right, *scores))
    return rows


def by_object(runs):
    return [[r for r in rows if r.id == i] for rows in runs for i in sorted({r.id for r in rows})]


def mean_score(runs):
    return 100 * np.mean([np.mean([(r.j + r.f) / 2 for r in rows]) for rows in by_object(runs)])


def visible_summary(runs):
    lost = np.mean([not r.reported for rows in runs for r in rows if r.shown > 0.25])
    each = " ".join(f"{mean_score([rows]):.0f}" for rows in by_object(runs))
    return f"J&F {mean_score(runs):5.1f}  wrongly lost {100 * lost:4.1f}%  ({each})"


def leaving_summary(runs, back):
    """The object is in view again from frame `back`."""
    invented = [r.reported for rows in runs for r in rows if not r.shown and r.frame < back]
    returns = [
        [r.j > 0.6 for r in rows if back <= r.frame < back + 10 and r.shown]
        for rows in by_object(runs)
    ]
    found = [any(tries) for tries in returns if tries]
    return (
        f"centroid on {100 * np.mean(invented):4.1f}% of {len(invented)} absent frames  "
        f"found again {sum(found)} of {len(found)}"
    )


def calibration_summary(rows):
    """How often masks are right at each confidence, and the Platt scaling that would fit best."""
    confidence, right = np.array([(r.confidence, r.right) for r in rows if r.reported]).T
    lines, bands = [], np.digitize(confidence, [0.5, 0.7, 0.9, 0.99])
    for band in np.unique(bands):
        stated, true = confidence[bands == band].mean(), right[bands == band].mean()
        lines.append(f"  {sum(bands == band):6} masks: confidence {stated:.3f}, right {true:.3f}")
    clipped = confidence.clip(1e-4, 1 - 1e-4)
    inputs, fit = np.stack([np.log(clipped / (1 - clipped)), np.ones(len(right))], 1), np.zeros(2)
    for _ in range(30):
        p = 1 / (1 + np.exp(-inputs @ fit))
        fit += np.linalg.solve(inputs.T * p * (1 - p) @ inputs + np.eye(2), inputs.T @ (right - p))
    return "\n".join([*lines, f"  best further scale {fit[0]:.2f} and shift {fit[1]:.2f}"])


def suite(tracker, cases):
    for case, shots in cases:
        runs = [play(tracker, episode) for episode in shots]
        visible = case in scenes.VISIBLE
        yield (
            case,
            visible_summary(runs) if visible else leaving_summary(runs, scenes.GONE.stop),
            runs,
        )


def real(tracker, videos):
    clips = list(videos.values())
    runs = [play(tracker, video) for video in clips]
    yield "as filmed", visible_summary(runs), runs
    thirds = [play(tracker, video[::3]) for video in clips]
    same = [[r for r in rows if r.frame % 3 == 0] for rows in runs]
    yield "every third", f"J&F {mean_score(thirds):5.1f}  from {mean_score(same):.1f}", thirds
    others = clips[len(clips) // 2 :] + clips[: len(clips) // 2]
    for cut in episodes.turned_away, episodes.covered:
        runs = [play(tracker, cut(*pair)) for pair in zip(clips, others, strict=True)]
        yield cut.__name__, leaving_summary(runs, episodes.BEFORE + episodes.ABSENT), runs


def long_runs(tracker, videos, frames):
    for name, video in videos.items():
        lap, count = episodes.laps(video, frames)
        first = play(tracker, lap)
        for frame, _ in lap * (count - 2):
            tracker.step(frame)
        last = play(tracker, lap, restart=False)
        j = [100 * np.mean([r.j for r in rows if r.frame]) for rows in (first, last)]
        yield name, f"J {j[0]:.1f} on lap 1, {j[1]:.1f} on lap {count}", []


def report(results):
    rows = []
    for name, summary, runs in results:
        print(f"{name:18} {summary}", flush=True)
        rows += [row for run in runs for row in run]
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stills", type=Path, help="the folder of labelled photo sets")
    parser.add_argument("--half", choices=scenes.HALVES, default="tuning")
    parser.add_argument("--scenes", type=int, default=12, help="per case")
    parser.add_argument("--videos", type=Path, nargs="+", default=[], help="in the DAVIS layout")
    parser.add_argument("--long", type=int, metavar="FRAMES", help="only play them back and forth")
    parser.add_argument("--settings", type=json.loads, help="overrides, as JSON")
    add_tracker_options(parser)
    options = vars(parser.parse_args())
    stills, half, count, roots, long = map(
        options.pop, ("stills", "half", "scenes", "videos", "long")
    )
    tracker, rows = Tracker(**options), []
    if stills:
        things, cases = scenes.held_out_things(stills, half), scenes.VISIBLE + scenes.LEAVING
        rows += report(suite(tracker, ((c, scenes.scenes(things, half, c, count)) for c in cases)))
    for root in roots:
        print(root.name)
        videos = episodes.read_videos(root)
        rows += report(long_runs(tracker, videos, long) if long else real(tracker, videos))
    if rows:
        print(f"calibration\n{calibration_summary(rows)}")


if __name__ == "__main__":
    main()
