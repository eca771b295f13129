"""What a photo says about its object. Plain arrays, so a process that holds it needs no torch."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Portrait(NamedTuple):
    """An object's cells, seen with nothing around it."""

    columns: np.ndarray  # [N, C]
    colours: np.ndarray  # [N, 3], Lab.


@dataclass(frozen=True, eq=False)
class Reference:
    whole: np.ndarray  # The hypercolumns of the object's cells, [N, C].
    others: np.ndarray  # The same, from further away and turned.
    around: np.ndarray  # Those of its surroundings.
    portraits: list[Portrait]  # As taken, then after each quarter turn.
