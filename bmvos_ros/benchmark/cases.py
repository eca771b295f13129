"""The rows of the benchmark, and what is measured for each."""

from dataclasses import dataclass, field
from typing import Any

SAM, RIVAL = "sam2.1-tiny", "rival"
USUAL_SIZE = 854, 480
_SIZES = (320, 240), (1920, 1080), (3840, 2160)


@dataclass(frozen=True)
class Case:
    interface: str = "python"  # Or "node", or the source of `bmvos track`: folder, video or bag.
    model: str = "fast"
    options: dict[str, Any] = field(default_factory=dict)  # For `Tracker`.
    size: tuple[int, int] = USUAL_SIZE
    objects: int = 1
    tiled: bool = False  # Separate objects; otherwise, parts of the labelled one.
    one_by_one: bool = False

    @property
    def name(self) -> str:
        words = [
            self.interface,
            self.model,
            *(f"{option}={value}" for option, value in self.options.items()),
            "{}x{}".format(*self.size) * (self.size != USUAL_SIZE),
            f"{self.objects} {'tiles' if self.tiled else 'parts'}" * (not self.is_as_labelled),
            "one by one" * self.one_by_one,
        ]
        return " ".join(filter(None, words))

    @property
    def is_as_labelled(self) -> bool:
        return self.objects == 1 and not self.tiled


@dataclass
class Measurement:
    seconds: list[float] = field(default_factory=list)  # For each frame.
    start_up_s: float = 0.0
    peak_mb: float = 0.0
    score: float | None = None  # J&F, in percent.
    notes: dict[str, float] = field(default_factory=dict)


def all_cases() -> list[Case]:
    variants: list[dict[str, Any]] = [{}, {"precision": "fp32"}, {"engine": "torch"}]
    return [
        *(Case(model=m, options=o) for m in ("fast", "accurate", "paper") for o in variants),
        Case(options={"threads": 1}),
        Case(model=SAM),
        Case(model=RIVAL),
        Case(model="paper", objects=3),
        Case(model=RIVAL, objects=3),
        *(Case(objects=count) for count in (3, 8, 32)),
        Case(objects=8, one_by_one=True),
        *(Case(objects=count, tiled=True) for count in (3, 8, 32)),
        Case(objects=8, tiled=True, one_by_one=True),
        *(Case(size=size) for size in _SIZES),
        *(Case(source) for source in ("folder", "video", "bag")),
        *(Case("video", size=size) for size in _SIZES),
        *(Case("node", size=size) for size in (USUAL_SIZE, *_SIZES)),
    ]
