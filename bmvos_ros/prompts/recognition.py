"""Finding a photo's object in a frame: suspects, a closer look, an outline, and a verdict."""

import cv2
import numpy as np

from bmvos_ros.correspondence.matcher import load_matcher
from bmvos_ros.correspondence.region import LIVE_CELLS, Cutout, Region, cut_out
from bmvos_ros.errors import InputError
from bmvos_ros.media.places import Box, box_around, widened
from bmvos_ros.prompts.outlining import Outline, load_sam, outlines
from bmvos_ros.prompts.pointing import Pointing
from bmvos_ros.prompts.reference import Portrait, Reference
from bmvos_ros.prompts.suspects import Suspect, find_suspects

_FRAME_CELLS, _PHOTO_CELLS, _CLOSE_CELLS = 1200, 576, 400
_MOST_EXAMINED, _LEAST_COVERAGE, _NEAR_BEST = 3, 0.2, 0.7
_SMALL = 60  # A suspect of fewer cells gets a closer look.
_INSETS = 0, 0.06, 0.12, 0.2  # Guesses at the margin around a photo's object.
_TURNED = -0.5  # Log odds that the object is on its side or upside down.
_BLANK = np.uint8(124)
# Log odds of being the object, fitted on the tuning videos: the likeness of the photo's cells and
# of the suspect's, their differences in hue and in lightness, and a constant.
_ODDS = np.array([6.7, 8.5, -0.11, -0.27, -3.7])
_WORTH_OUTLINING, _ACCEPTED = -2.0, 0.0


class Recogniser:
    def __init__(self, device: str) -> None:
        load_sam(device)  # So that a missing model is reported before the object comes into view.
        self._matcher, self._device = load_matcher(device), device

    def study(self, photo: np.ndarray, mask: np.ndarray | None) -> Reference:
        mask = self._main_object(photo) if mask is None else mask
        far = _around(box_around(mask), 0.6, photo)
        on, off = [], []
        for cutout in cut_out(photo, mask, _PHOTO_CELLS), cut_out(photo, far, LIVE_CELLS):
            columns, shares = self._columns(cutout), cutout.grid.shares(mask)
            on.append(columns[shares >= 0.5 * shares.max()])
            off.append(columns[shares < 0.1 * shares.max()])
        portraits = [self._portrait(np.rot90(photo, n), np.rot90(mask, n)) for n in range(4)]
        others = np.vstack([on[1], *(portrait.columns[::2] for portrait in portraits[1:])])
        return Reference(on[0], others, np.vstack(off), portraits)

    def find(self, reference: Reference, frame: np.ndarray) -> np.ndarray | None:
        suspects = self._suspects(reference, frame, None, _FRAME_CELLS)[:_MOST_EXAMINED]
        examined = []
        for suspect in suspects:
            if suspect.coverage >= max(_LEAST_COVERAGE, _NEAR_BEST * suspects[0].coverage):
                close = self._look_closer(reference, frame, suspect)
                examined.append((self._odds(reference, frame, close.mask(frame.shape)), close))
        odds, best = max(examined, key=lambda item: item[0], default=(-np.inf, None))
        mask = self._outline(frame, best) if best and odds > _WORTH_OUTLINING else None
        return mask if mask is not None and self._odds(reference, frame, mask) > _ACCEPTED else None

    def _outline(self, frame: np.ndarray, suspect: Suspect) -> np.ndarray | None:
        rough = suspect.mask(frame.shape)
        options = outlines(frame, [Pointing(suspect.box)], self._device)
        return max(options, key=lambda option: option.fit(rough)).mask if options else None

    def _main_object(self, photo: np.ndarray) -> np.ndarray:
        """Of SAM's outlines, the one that keeps off the photo's edges and looks unlike them."""
        size = np.array(photo.shape[1::-1])
        boxes = [Pointing((*inset * size, *(1 - inset) * size)) for inset in _INSETS]
        cutout = cut_out(photo, None, _CLOSE_CELLS)
        columns = self._columns(cutout)
        likeness = np.sort(columns.reshape(-1, columns.shape[2]) @ _edge(columns).T)
        novelty = -likeness[:, -likeness.shape[1] // 4 :].mean(1)

        def merit(option: Outline) -> float:
            shares = cutout.grid.shares(option.mask).ravel()
            agreement = np.corrcoef(shares, novelty)[0, 1] if shares.std() else 0
            return float(option.quality + 2 * agreement - 3 * _edge(option.mask).mean())

        if not (options := outlines(photo, boxes, self._device)):
            raise InputError("no object stands out in the photo; give its mask too")
        return max(options, key=merit).mask

    def _suspects(
        self, reference: Reference, frame: np.ndarray, region: Region, cells: int
    ) -> list[Suspect]:
        cutout = cut_out(frame, region, cells)
        return find_suspects(reference, self._columns(cutout), cutout.grid)

    def _look_closer(self, reference: Reference, frame: np.ndarray, suspect: Suspect) -> Suspect:
        for _ in range(2):
            if suspect.cells.sum() < _SMALL:
                window = _around(suspect.box, 0.2, frame)
                suspect = [*self._suspects(reference, frame, window, _CLOSE_CELLS), suspect][0]
        return suspect

    def _odds(self, reference: Reference, frame: np.ndarray, mask: np.ndarray) -> float:
        seen = self._portrait(frame, mask)
        as_taken, *turned = (_same_object_odds(known, seen) for known in reference.portraits)
        return max(as_taken, max(turned) + _TURNED)

    def _portrait(self, picture: np.ndarray, mask: np.ndarray) -> Portrait:
        """Features carry their surroundings, so the same room would pass for the same object."""
        cutout = cut_out(np.where(mask[..., None], picture, _BLANK), mask, LIVE_CELLS)
        shares = cutout.grid.shares(mask)
        means = cv2.resize(cutout.pixels, shares.shape[::-1], interpolation=cv2.INTER_AREA)
        colours = cv2.cvtColor(means.astype(np.float32) / 255, cv2.COLOR_RGB2Lab)
        on = shares >= 0.7 * shares.max()
        return Portrait(self._columns(cutout)[on], colours[on])

    def _columns(self, cutout: Cutout) -> np.ndarray:
        return self._matcher.hypercolumns(cutout).cpu().numpy()


def _same_object_odds(known: Portrait, seen: Portrait) -> float:
    likeness = known.columns @ seen.columns.T
    forth, back = likeness.argmax(1), likeness.argmax(0)
    gaps = np.vstack([known.colours - seen.colours[forth], known.colours[back] - seen.colours])
    differences = np.linalg.norm(gaps[:, 1:], axis=1).mean(), np.abs(gaps[:, 0]).mean()
    return float(_ODDS @ [likeness.max(1).mean(), likeness.max(0).mean(), *differences, 1])


def _around(box: Box, margin: float, picture: np.ndarray) -> Box:
    rows, columns = widened(box, margin, picture.shape)
    return columns.start, rows.start, columns.stop, rows.stop


def _edge(grid: np.ndarray) -> np.ndarray:
    return np.concatenate([grid[0], grid[-1], grid[1:-1, 0], grid[1:-1, -1]])
