"""For a mask that is known before its frame is tracked, and so belongs in that frame's result."""

from collections.abc import Sequence

import numpy as np

from bmvos_ros.media.masks import present_ids, to_labels
from bmvos_ros.tracking.results import Result, measure
from bmvos_ros.tracking.tracker import Tracker


def step_and_add(
    tracker: Tracker,
    frame: np.ndarray,
    mask: np.ndarray,
    names: Sequence[str] | None = None,
    ids: Sequence[int] | None = None,
) -> tuple[Result, list[int]]:
    """Track the running objects, then add the mask's, which cover them; return their ids too."""
    before = tracker.step(frame)
    added = tracker.add(frame, mask, names, ids)
    given = to_labels(mask)
    labels = np.where(np.isin(before.labels, added), 0, before.labels).astype(np.uint8)
    for label, object_id in zip(present_ids(given), added, strict=True):
        labels[given == label] = object_id
    confidence = {item.id: item.confidence for item in before.objects} | dict.fromkeys(added, 1.0)
    objects = (
        measure(object_id, name, labels == object_id, (0, 0), confidence[object_id])
        for object_id, name in tracker.names.items()
    )
    return Result(labels, tuple(objects)), added
