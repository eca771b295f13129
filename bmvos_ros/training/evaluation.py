"""The semi-supervised protocol: each object is given once, and scored from then on."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import present_ids
from bmvos_ros.media.pictures import read_picture
from bmvos_ros.media.places import box_around
from bmvos_ros.prompts import outline
from bmvos_ros.tracking import Tracker
from bmvos_ros.tracking.prompted import step_and_add
from bmvos_ros.training.scoring import contour_accuracy, region_similarity
from bmvos_ros.training.videos import Video

# Given each frame in turn, with the labels of any objects that start on it, returns its labels.
Predictor = Callable[[Path, np.ndarray | None], np.ndarray | None]


class Score(NamedTuple):
    j: float
    f: float


def score_video(video: Video, predict: Predictor) -> dict[int, Score]:
    """Mean scores by object. As in DAVIS, an object's first frame and the last do not count."""
    scores: dict[int, list[Score]] = {}
    for frame in video.frames[:-1]:
        annotation = video.annotations.get(frame.stem)
        if annotation is None:
            predict(frame, None)
            continue
        truth = video.read_labels(annotation)
        new = [label for label in present_ids(truth) if label not in scores]
        predicted = predict(frame, truth * np.isin(truth, new) if new else None)
        for label, history in scores.items():
            if predicted is None or predicted.shape != truth.shape:
                raise InputError(f"the result for {annotation} is missing or has another size")
            masks = predicted == label, truth == label
            history.append(Score(region_similarity(*masks), contour_accuracy(*masks)))
        scores |= {label: [] for label in new}
    return {label: Score(*np.mean(history, 0)) for label, history in scores.items() if history}


def tracked_labels(tracker: Tracker) -> Predictor:
    tracker.reset()

    def predict(path: Path, new: np.ndarray | None) -> np.ndarray:
        frame = read_picture(path)
        if new is None:
            return tracker.step(frame).labels
        return step_and_add(tracker, frame, new, ids=present_ids(new))[0].labels

    return predict


def from_boxes(predict: Predictor, device: str) -> Predictor:
    """Tells `predict` only what SAM makes of each new object's box."""

    def outlined(path: Path, new: np.ndarray | None) -> np.ndarray | None:
        if new is None:
            return predict(path, None)
        frame, labels = read_picture(path), np.zeros_like(new)
        for label in present_ids(new):
            labels[outline(frame, box_around(new == label), device=device)] = label
        return predict(path, labels)

    return outlined


def saved_labels(results: Path, video: Video) -> Predictor:
    def predict(path: Path, _: np.ndarray | None) -> np.ndarray | None:
        saved = results / video.name / f"{path.stem}.png"
        return video.read_labels(saved) if saved.exists() else None

    return predict
