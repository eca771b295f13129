"""The parts of a picture that look like a photo's object."""

from dataclasses import dataclass

import cv2
import numpy as np

from bmvos_ros.correspondence.region import Grid
from bmvos_ros.media.places import Box, box_around
from bmvos_ros.prompts.reference import Reference

_MOST = 6
_SPREAD = 0.65  # A suspect's cells have this share of its best one's likeness.


@dataclass(frozen=True, eq=False)
class Suspect:
    cells: np.ndarray  # [H, W] bool
    grid: Grid
    coverage: float  # How well they match every part of the object.

    @property
    def box(self) -> Box:
        corners = np.reshape(box_around(self.cells), (2, 2)) * self.grid.step + self.grid.corner
        return tuple(corners.ravel().tolist())

    def mask(self, shape: tuple[int, ...]) -> np.ndarray:
        mask = np.zeros(shape[:2], bool)
        part = mask[self.grid.window]
        shares = cv2.resize(self.cells.astype(np.float32), part.shape[::-1])
        part[:] = shares >= shares.max() / 2
        return mask


def find_suspects(reference: Reference, columns: np.ndarray, grid: Grid) -> list[Suspect]:
    """From hypercolumns, [H, W, C]; the likeliest first."""
    listed = columns.reshape(-1, columns.shape[2])
    whole, others, around = (
        (listed @ known.T).reshape(*columns.shape[:2], -1)
        for known in (reference.whole, reference.others, reference.around)
    )
    likeness = np.maximum(whole.max(2), others.max(2))
    free = likeness > around.max(2, initial=0)
    suspects: list[Suspect] = []
    while free.any() and len(suspects) < _MOST:
        peak = np.unravel_index(np.where(free, likeness, -1).argmax(), free.shape)
        alike = free & (likeness >= _SPREAD * likeness[peak])
        _, pieces = cv2.connectedComponents(alike.view(np.uint8))
        cells = pieces == pieces[peak]
        suspects.append(Suspect(cells, grid, float(whole[cells].max(0).mean())))
        free &= ~cells
    return sorted(suspects, key=lambda suspect: -suspect.coverage)
