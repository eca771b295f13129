"""A case's figures: as a line of a table, as JSON, and as a point of speed against accuracy."""

from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import fmean, median
from typing import Any

import numpy as np

from bmvos_ros.benchmark.cases import USUAL_SIZE, Case, Measurement

HEADER = (
    "| Case | Median, ms | p99, ms | Over `fast` | Start-up, s | Peak, MB | J&F | Notes |\n"
    "|---|---|---|---|---|---|---|---|"
)


@dataclass(frozen=True)
class Row:
    case: Case
    frames: int
    median_ms: float
    p99_ms: float
    mean_ms: float
    over_fast: float
    start_up_s: float
    peak_mb: float
    score: float | None
    notes: dict[str, float]

    @classmethod
    def of(cls, case: Case, clips: list[Measurement], references: list[Measurement]) -> "Row":
        """`references` are of `fast` in Python, on the same clips, each just before the case's."""
        ms = 1000 * np.concatenate([clip.seconds for clip in clips])
        # A stream's length depends on the mean, and a file's writers may finish in bursts.
        typical = median if case.interface in ("python", "node") else fmean
        pairs = zip(clips, references, strict=True)
        scores = [clip.score for clip in clips if clip.score is not None]
        return cls(
            case,
            len(ms),
            float(np.median(ms)),
            float(np.percentile(ms, 99)),
            float(ms.mean()),
            median(typical(clip.seconds) / typical(fast.seconds) for clip, fast in pairs),
            min(clip.start_up_s for clip in clips),
            max(clip.peak_mb for clip in clips),
            fmean(scores) if scores else None,
            {name: _worst(name, [clip.notes[name] for clip in clips]) for name in clips[0].notes},
        )

    def __str__(self) -> str:
        cells = [
            self.case.name,
            *(f"{figure:.1f}" for figure in (self.median_ms, self.p99_ms)),
            f"{self.over_fast:.2f}x",
            f"{self.start_up_s:.1f}",
            f"{self.peak_mb:.0f}",
            "" if self.score is None else f"{self.score:.1f}",
            "; ".join(f"{name}: {value:.1f}" for name, value in self.notes.items()),
        ]
        return f"| {' | '.join(cells)} |"

    def record(self) -> dict[str, Any]:
        return {"name": self.case.name, **asdict(self)}


def without_figures(case: Case, note: str) -> str:
    return f"| {case.name} | | | | | | | {note} |"


def _worst(name: str, values: list[float]) -> float:
    return min(values) if name.startswith(("answered", "objects")) else max(values)


def draw(rows: list[Row], path: Path) -> None:
    """A contender without a score, as one with random weights, is a line at its speed."""
    from matplotlib.figure import Figure

    figure = Figure((8, 4.5), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="Frames a second", ylabel="J&F on those frames")
    models = list(dict.fromkeys(row.case.model for row in rows))
    variants = list(dict.fromkeys(str(row.case.options) for row in rows))
    for row in rows:
        case, rate = row.case, 1000 / row.median_ms
        if case.interface == "python" and case.size == USUAL_SIZE and case.is_as_labelled:
            name = case.name.removeprefix("python ")
            if row.score is None:
                axes.axvline(rate, color="grey", linestyle=":", label=name)
            else:
                marker = "osx^"[variants.index(str(case.options))]
                axes.plot(rate, row.score, f"C{models.index(case.model)}{marker}", label=name)
    axes.xaxis.set_major_formatter("{x:g}")
    axes.grid(alpha=0.3)
    if axes.lines:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    figure.savefig(path, dpi=90)
