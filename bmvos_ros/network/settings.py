"""Architecture settings, as stored in weight files."""

from dataclasses import dataclass

from bmvos_ros.errors import InputError


@dataclass(frozen=True)
class Settings:
    top_k: int | None = 4  # K of the bijective match; None is infinity.
    history: int = 3  # Past masks that the mask embedding sees.

    def __post_init__(self) -> None:
        if self.top_k is not None and self.top_k < 1:
            raise InputError(f"top_k must be at least 1, not {self.top_k}")
        if not 1 <= self.history <= 64:
            raise InputError(f"history must be 1 to 64, not {self.history}")


@dataclass(frozen=True)
class FastSettings(Settings):
    prototypes: int = 96  # Per class at stride 16; stride 8 has a quarter as many.
    reach: int = 4  # Rows of cells, up and down, that the local match searches.
    follow_rate: float = 0.2  # How far the running prototypes move towards each frame.
    # An object is lost when its mask falls below both of these.
    least_likeness: float = 0.72
    least_continuity: float = 0.27

    def __post_init__(self) -> None:
        super().__post_init__()
        if not 4 <= self.prototypes <= 1024:
            raise InputError(f"prototypes must be 4 to 1024, not {self.prototypes}")
        if self.reach < 1:
            raise InputError(f"reach must be at least 1, not {self.reach}")
        if not 0 <= self.follow_rate <= 1:
            raise InputError(f"follow_rate must be 0 to 1, not {self.follow_rate}")
