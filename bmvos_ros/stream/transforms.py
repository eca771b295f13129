"""The TF tree. tf2 cannot serve here, since bags are read with no ROS installed."""

import bisect
import threading
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.stream.history import SECOND, in_seconds, stamp_of

_KEPT = 10 * SECOND
_MOST_SAMPLES = 10_000


class _Sample(NamedTuple):
    stamp: int
    parent: str
    values: tuple[float, ...]  # x, y, z, then the quaternion's x, y, z, w.


@dataclass
class _Link:
    samples: list[_Sample]
    static: bool
    received: int


class Transforms:
    """One thread may add while another looks up. Nothing is extrapolated."""

    def __init__(self) -> None:
        self._links: dict[str, _Link] = {}
        self._lock = threading.Lock()

    def add(self, message: Any, received: int, static: bool) -> None:
        for item in message.transforms:
            at, turn = item.transform.translation, item.transform.rotation
            values = at.x, at.y, at.z, turn.x, turn.y, turn.z, turn.w
            sample = _Sample(stamp_of(item), item.header.frame_id.lstrip("/"), values)
            with self._lock:
                self._insert(item.child_frame_id.lstrip("/"), sample, received, static)

    def lookup(self, target: str, source: str, stamp: int) -> np.ndarray:
        """The 4x4 matrix from `source` to `target` coordinates."""
        target, source = target.lstrip("/"), source.lstrip("/")
        with self._lock:
            up, down = self._ancestors(source, stamp), self._ancestors(target, stamp)
            shared = next((frame for frame in up if frame in down), None)
            if shared is None:
                raise InputError(f"TF does not connect {source!r} to {target!r}")
            lift, drop = (self._compose(way[: way.index(shared)], stamp) for way in (up, down))
        return np.asarray(np.linalg.solve(drop, lift))

    def _insert(self, child: str, sample: _Sample, received: int, static: bool) -> None:
        link = self._links.get(child)
        if link is None:  # Frames come and go, our objects' among them.
            self._links = {
                name: kept
                for name, kept in self._links.items()
                if kept.static or received - kept.received < _KEPT
            }
        if link is None or static or link.static or sample.stamp < link.samples[-1].stamp - SECOND:
            self._links[child] = _Link([sample], static, received)
            return
        samples, link.received = link.samples, received
        at = bisect.bisect_left(samples, (sample.stamp,))
        repeated = at < len(samples) and samples[at].stamp == sample.stamp
        samples[at : at + repeated] = [sample]
        expired = bisect.bisect_left(samples, (samples[-1].stamp - _KEPT,))
        del samples[: max(expired, len(samples) - _MOST_SAMPLES)]

    def _ancestors(self, frame: str, stamp: int) -> list[str]:
        way = [frame]
        while link := self._links.get(way[-1]):
            at = max(0, bisect.bisect_left(link.samples, (stamp + 1,)) - 1)
            if (parent := link.samples[at].parent) in way:
                raise InputError(f"TF has a loop at {parent!r}")
            way.append(parent)
        return way

    def _compose(self, children: list[str], stamp: int) -> np.ndarray:
        matrix = np.eye(4)
        for child in children:
            values = _interpolate(self._links[child], child, stamp)
            if not (np.isfinite(values).all() and abs(values[3:] @ values[3:] - 1) < 0.1):
                raise InputError(f"TF's transform of {child!r} is not a rigid motion")
            matrix = _to_matrix(values) @ matrix
        return matrix


def _interpolate(link: _Link, child: str, stamp: int) -> np.ndarray:
    samples = link.samples
    if link.static:
        return np.array(samples[0].values)
    if not samples[0].stamp <= stamp <= samples[-1].stamp:
        raise InputError(
            f"TF knows {child!r} from {in_seconds(samples[0].stamp)} to "
            f"{in_seconds(samples[-1].stamp)}, not at {in_seconds(stamp)}"
        )
    at = bisect.bisect_left(samples, (stamp + 1,)) - 1
    before, after = samples[at], samples[min(at + 1, len(samples) - 1)]
    start, end = np.array(before.values), np.array(after.values)
    if before.stamp == stamp or before.parent != after.parent:
        return start
    share, cosine = (stamp - before.stamp) / (after.stamp - before.stamp), start[3:] @ end[3:]
    shares, angle = np.array([1 - share, share]), np.arccos(min(abs(cosine), 1))
    # Slerp; sinc keeps it finite for equal rotations.
    weights = shares * np.sinc(shares * angle / np.pi) / np.sinc(angle / np.pi)
    turn = weights[0] * start[3:] + np.copysign(weights[1], cosine) * end[3:]
    return np.concatenate([start[:3] + share * (end[:3] - start[:3]), turn])


def _to_matrix(values: np.ndarray) -> np.ndarray:
    x, y, z, w = values[3:] / np.linalg.norm(values[3:])
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * (w * cross + cross @ cross)
    matrix[:3, 3] = values[:3]
    return matrix
