"""Architecture settings, as stored in weight files."""

import math
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from bmvos_ros.errors import InputError


@dataclass(frozen=True)
class Settings:
    top_k: int | None = 4  # K of the bijective match; None is infinity.
    history: int = 3  # Past masks that the mask embedding sees.

    def __post_init__(self) -> None:
        if self.top_k is not None:
            self._check("top_k", 1, math.inf)
        self._check("history", 1, 64)

    def _check(self, name: str, least: float, most: float, kind: Any = Integral) -> None:
        value = getattr(self, name)
        if not (isinstance(value, kind) and least <= value <= most):
            number = "a whole number" if kind is Integral else "a number"
            raise InputError(f"{name} must be {number} from {least} to {most}, not {value!r}")


@dataclass(frozen=True)
class NarrowSettings(Settings):
    """`docs/models.md` explains each field."""

    prototypes: int = 96
    kept_prototypes: int = 32
    reach: int = 4
    follow_rate: float = 0.1
    calibration: tuple[float, float] = (1.0, 0.0)
    keep_confidence: float = 0.3
    find_confidence: float = 0.9
    store_confidence: float = 0.99
    close_up: int = 256

    def __post_init__(self) -> None:
        super().__post_init__()
        self._check("prototypes", 4, 1024)
        self._check("kept_prototypes", 0, 1024)
        self._check("reach", 1, 1024)
        for share in "follow_rate", "keep_confidence", "find_confidence", "store_confidence":
            self._check(share, 0, 1, Real)
        finite = [isinstance(x, Real) and math.isfinite(x) for x in self.calibration]
        if finite != [True, True] or self.calibration[0] <= 0:
            raise InputError(f"calibration is a positive scale and a shift, not {self.calibration}")
        self._check("close_up", 0, 1024)
        if self.close_up not in (0, *range(128, 1025, 32)):
            raise InputError(f"close_up is 0, or 128 to 1024 in steps of 32, not {self.close_up}")
