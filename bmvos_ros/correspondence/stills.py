"""Keypoint transfer between stills, whose regions a detector finds unless they are given."""

from functools import cached_property

import numpy as np

from bmvos_ros.correspondence.descriptions import Description, Matches
from bmvos_ros.correspondence.detector import Detection, candidates, detect, holding
from bmvos_ros.correspondence.matcher import Matcher
from bmvos_ros.correspondence.region import STILL_CELLS, Region, cut_out
from bmvos_ros.media.places import Box, box_around


class Still:
    """Keeps what it has worked out, so it is quick to match again."""

    def __init__(self, picture: np.ndarray, region: Region, matcher: Matcher) -> None:
        """With no `region`, the detector decides."""
        self._picture, self._region, self._matcher = picture, region, matcher
        self._described: dict[object, Description] = {}

    def transfer(self, points: np.ndarray, target: "Still") -> Matches:
        kind = None
        if self._region is None or target._region is None:
            kind = holding(points, self._detections)
        own = self._region if self._region is not None else kind and kind.box
        regions = (
            candidates(kind, target._detections) if target._region is None else [target._region]
        )
        source = self._describe(own, points)
        options = [self._matcher.transfer(source, points, target._describe(r)) for r in regions]
        return max(options, key=lambda matches: matches.confidence.mean())

    @cached_property
    def _detections(self) -> list[Detection]:
        return detect(self._picture, self._matcher.device)

    def _describe(self, region: Region, including: np.ndarray | None = None) -> Description:
        box: Box | None = box_around(region) if isinstance(region, np.ndarray) else region
        key = box, including is not None and including.tobytes()
        if key not in self._described:
            cutout = cut_out(self._picture, region, STILL_CELLS, including)
            self._described[key] = self._matcher.describe(cutout)
        return self._described[key]
