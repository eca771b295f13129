"""What the matcher takes and gives. Plain arrays, so a process that holds them needs no torch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bmvos_ros.correspondence.region import Grid

VISIBLE = 0.5  # The least confidence of a visible point.


@dataclass(frozen=True)
class Method:
    """The stages in use. The paper's is all but `refine`."""

    ucn: bool = True
    comparator: bool = True
    refine: bool = True


@dataclass(frozen=True, eq=False)
class Description:
    descriptors: np.ndarray  # [H, W, C] unit vectors, fp16.
    grid: Grid


class Matches(NamedTuple):
    points: np.ndarray  # [N, 2] pixels.
    confidence: np.ndarray  # [N]
