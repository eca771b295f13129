"""Keypoints on a tracked object: a full match now and then, and optical flow in between."""

from concurrent.futures import Future
from itertools import pairwise
from typing import Any

import numpy as np

from bmvos_ros.correspondence.carrying import Glimpse, carry
from bmvos_ros.correspondence.descriptions import VISIBLE, Description, Matches
from bmvos_ros.correspondence.keypoints import Keypoint, checked_keypoints
from bmvos_ros.correspondence.region import LIVE_CELLS, Cutout, cut_out
from bmvos_ros.errors import InputError
from bmvos_ros.media.masks import check_frame, one_object
from bmvos_ros.slow_work import Submit, run_now

# One match is earned every so many frames. Up to two are saved for when points go missing.
_MATCH_EVERY, _SOONEST = 80, 8
_AGREEMENT = 0.06  # Over the object's longer side.
_PULL = 0.3  # Towards a match that agrees. Flow is the steadier, but it drifts.
_DOUBT = 0.7  # Of a carried point's confidence, for each match that disagrees.
_UNCOVERING = 0.9  # The confidence of a match that may move a point that seems to be covered.
_MOST_GLIMPSES = 32


class KeypointTracker:
    """Follows keypoints on one object, in constant memory. `docs/keypoints.md` has the details."""

    def __init__(
        self,
        reference: np.ndarray,
        keypoints: Any,
        mask: np.ndarray | None = None,
        *,
        is_frame: bool = False,
        device: str = "auto",
        submit: Submit = run_now,
    ) -> None:
        check_frame(reference, "reference")
        self._names, self._marked = checked_keypoints(keypoints, reference.shape)
        region = None if mask is None else one_object(reference, mask, "reference")
        self._reference: Cutout | Description = cut_out(reference, region, LIVE_CELLS, self._marked)
        self._device, self._submit = device, submit
        self._saved, self._since = _MATCH_EVERY, _SOONEST
        self._last: Glimpse | None
        self.forget()
        if is_frame:
            whole = np.ones(reference.shape[:2], bool)
            self._last = Glimpse.of(reference, whole if region is None else region)
            self._now = Matches(self._marked, np.ones(len(self._marked)))
            self._was_seen[:] = True
        submit(prepare_matcher, device)

    def forget(self) -> None:
        """Look for the points afresh, as when the mask has moved to another object."""
        self._now = Matches(self._marked, np.zeros(len(self._marked)))
        self._last = None
        self._was_seen = np.zeros(len(self._marked), bool)
        self._pending: Future[tuple[Description, Matches]] | None = None
        self._trail: list[Glimpse] = []  # From the frame of the pending match.

    def step(self, frame: np.ndarray, mask: np.ndarray) -> tuple[Keypoint, ...]:
        """`mask` is the object's in this frame, as bools; empty while it is lost."""
        check_frame(frame)
        mask = np.asarray(mask)
        if mask.shape != frame.shape[:2] or mask.dtype != bool:
            raise InputError(
                f"the mask must be bool {frame.shape[:2]}, not {mask.dtype} {mask.shape}"
            )
        self._saved, self._since = min(self._saved + 1, 2 * _MATCH_EVERY), self._since + 1
        if (glimpse := Glimpse.of(frame, mask)) is None:
            self.forget()
            return self.unseen
        if self._last and self._was_seen.any():
            self._now = carry(self._now, self._last, glimpse)
        self._last = glimpse
        if not self._pending and self._is_due():
            self._saved, self._since, self._trail = self._saved - _MATCH_EVERY, 0, []
            cutout = cut_out(frame, mask, LIVE_CELLS)
            self._pending = self._submit(
                _match, self._reference, self._marked, cutout, self._device
            )
        if self._pending:
            self._await_match(self._pending, glimpse)
        return self._keypoints(glimpse, frame.shape)

    @property
    def unseen(self) -> tuple[Keypoint, ...]:
        return tuple(map(Keypoint, self._names))

    def _is_due(self) -> bool:
        visible = self._now.confidence >= VISIBLE
        needed = _MATCH_EVERY * (int(visible.any()) + int(visible.all()))
        return self._since >= _SOONEST and self._saved >= needed

    def _await_match(self, pending: "Future[tuple[Description, Matches]]", now: Glimpse) -> None:
        if len(self._trail) == _MOST_GLIMPSES:
            del self._trail[1::2]
        self._trail.append(now)
        if not pending.done():
            return
        self._pending = None
        self._reference, found = pending.result()
        for before, after in pairwise(self._trail):
            found = carry(found, before, after)
        self._now = _reconcile(
            self._now, found, now.extent, self._was_seen & ~now.holds(self._now.points)
        )
        self._was_seen |= self._now.confidence >= VISIBLE

    def _keypoints(self, glimpse: Glimpse, shape: tuple[int, ...]) -> tuple[Keypoint, ...]:
        points, confidence = self._now
        confidence = confidence * glimpse.holds(points)
        inside = points.clip(0, np.subtract(shape[1::-1], 1))
        return tuple(
            Keypoint(name, x, y, sure, True) if sure >= VISIBLE else Keypoint(name, confidence=sure)
            for name, (x, y), sure in zip(
                self._names, inside.tolist(), confidence.tolist(), strict=True
            )
        )


def prepare_matcher(device: str) -> None:
    from bmvos_ros.correspondence.matcher import load_matcher

    load_matcher(device)


def _match(
    reference: Cutout | Description, points: np.ndarray, cutout: Cutout, device: str
) -> tuple[Description, Matches]:
    from bmvos_ros.correspondence.matcher import load_matcher

    matcher = load_matcher(device)
    source = matcher.describe(reference) if isinstance(reference, Cutout) else reference
    return source, matcher.transfer(source, points, matcher.describe(cutout))


def _reconcile(carried: Matches, found: Matches, extent: float, covered: np.ndarray) -> Matches:
    """A match searches only what is in view, so it puts a covered point on the nearest likeness."""
    gap = found.points - carried.points
    is_near = np.linalg.norm(gap, axis=1) < _AGREEMENT * extent
    offered = found.confidence * (is_near | ~covered | (found.confidence >= _UNCOVERING))
    agree = is_near & (carried.confidence >= VISIBLE)
    kept = np.where(agree, 1, _DOUBT) * carried.confidence
    share = np.where(agree, _PULL, offered > kept)
    return Matches(carried.points + share[:, None] * gap, np.maximum(kept, offered))
