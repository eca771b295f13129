"""Following objects at one working size: in the whole frame or, when small, in a close-up."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from bmvos_ros.engines import Engine, ObjectMemory
from bmvos_ros.tracking.geometry import WorkingSize
from bmvos_ros.tracking.sightings import Sighting, paint
from bmvos_ros.tracking.window import ENTER, LEAVE, Place

_SMALLEST_CLOSE_UP = 128
_REFRESH_EVERY = 30  # Frames in a close-up between renewals of the whole-frame memory.
# Where a lost small object is looked for, in turn: the n-th likeliest place, or the last one.
_SEARCH_ORDER = (0, None, 0, 1, 2)


@dataclass(frozen=True)
class Track:
    place: Place
    wide: ObjectMemory  # While there is a close-up, it only serves to search.
    close: ObjectMemory | None = None
    age: int = 0  # Frames in the close-up.
    missed: int = 0  # Frames since the object was seen.


class Pursuit:
    """Holds no object: tracks go in and new ones come out, so a failed step loses nothing."""

    def __init__(self, model: Engine, size: WorkingSize, close_up: int) -> None:
        self.size, self._wide = size, model.for_size(*size.padded)
        side = min(close_up, min(size.padded) // 32 * 32)
        self._side = side if side >= _SMALLEST_CLOSE_UP else 0
        self._close = model.for_size(side, side) if self._side else model
        self._close_size = WorkingSize(side, side)

    def start(self, frame: np.ndarray, labels: np.ndarray, wanted: list[int]) -> list[Track]:
        masks = (self.size.fit_mask(labels == label) for label in wanted)
        tracks = []
        for label, wide in zip(
            wanted, self._wide.start(self.size.fit_frame(frame), masks), strict=True
        ):
            mask = labels == label
            track = Track(self._place(Sighting(mask, (0, 0), 1.0), frame), wide)
            if track.place.extent < ENTER * self._side:
                track = replace(
                    track, wide=wide.unseen(), close=self._start_close(frame, mask, track)
                )
            tracks.append(track)
        return tracks

    def advance(
        self, frame: np.ndarray, tracks: dict[int, Track]
    ) -> tuple[dict[int, Track], dict[int, Sighting]]:
        """Return the tracks after this frame, and a sighting for each object that is in it."""
        tracks, sightings = dict(tracks), {}
        for i, track in tracks.items():
            if track.close and not track.missed:
                tracks[i], seen = self._look_closely(frame, track, track.place)
                if seen:
                    sightings[i] = seen
        searches = self._look_widely(frame, tracks, sightings)
        for i, (margin, glimpse, memory) in searches.items():
            track, seen = self._search(frame, tracks[i], margin, glimpse, memory)
            if not seen:
                tracks[i] = track
            elif (paint(sightings, frame.shape)[seen.region][seen.mask] > 0).mean() < 0.5:
                tracks[i], sightings[i] = track, seen
        return {i: self._settle(frame, t, sightings.get(i)) for i, t in tracks.items()}, sightings

    def _look_widely(
        self, frame: np.ndarray, tracks: dict[int, Track], sightings: dict[int, Sighting]
    ) -> dict[int, tuple[np.ndarray, Sighting | None, ObjectMemory]]:
        """Update the large objects in place. For lost small ones, return what was found."""
        ids, searches = [i for i in tracks if i not in sightings], {}
        if not ids:
            return {}
        found = self._wide.step(self.size.fit_frame(frame), [tracks[i].wide for i in ids])
        for i, margin, confidence, memory in zip(ids, *found, strict=True):
            seen = _sighting(self.size, margin, confidence, frame, (0, 0))
            if tracks[i].close:
                searches[i] = margin, seen, memory
                continue
            tracks[i] = replace(tracks[i], wide=memory)
            if seen:
                sightings[i] = seen
        return searches

    def _look_closely(
        self, frame: np.ndarray, track: Track, place: Place
    ) -> tuple[Track, Sighting | None]:
        assert track.close
        rows, columns = place.window(self._side, self.size, frame)
        part, size = frame[rows, columns], self._close_size
        (margin,), (confidence,), (memory,) = self._close.step(size.fit_frame(part), [track.close])
        seen = _sighting(size, margin, confidence, part, (int(columns.start), int(rows.start)))
        return replace(track, close=memory), seen

    def _search(
        self,
        frame: np.ndarray,
        track: Track,
        margin: np.ndarray,
        glimpse: Sighting | None,
        memory: ObjectMemory,
    ) -> tuple[Track, Sighting | None]:
        """The whole frame suggests a place, and a close-up decides, unless the object has grown."""
        assert track.close
        place = replace(track.place, velocity=np.zeros(2))
        rank = _SEARCH_ORDER[track.missed % len(_SEARCH_ORDER)]
        if glimpse and rank == 0:
            place = self._place(glimpse, frame)
            if place.extent > LEAVE * self._side:
                return Track(place, memory), glimpse
            place = replace(place, extent=max(place.extent, track.place.extent))
        elif rank is not None:
            place = replace(place, centre=self._likeliest(margin, rank))
        track, seen = self._look_closely(frame, replace(track, close=track.close.unseen()), place)
        return replace(track, missed=track.missed + bool(seen)), seen

    def _settle(self, frame: np.ndarray, track: Track, seen: Sighting | None) -> Track:
        """Note where the object is, and begin or end its close-up."""
        if not seen:
            return replace(track, missed=track.missed + 1)
        if not self._side:
            return track
        place = self._place(seen, frame)
        if track.missed:
            place = replace(place, extent=max(place.extent, track.place.extent))
        else:
            place = track.place.moved_to(place)
        track = Track(place, track.wide, track.close, track.age + 1 if track.close else 0)
        if not track.close and place.extent < ENTER * self._side:
            close = self._start_close(frame, seen.whole_mask(frame.shape), track)
            return replace(track, wide=track.wide.unseen(), close=close.recalling(track.wide))
        grown = place.extent > LEAVE * self._side
        if track.close and (grown or track.age % _REFRESH_EVERY == 0):
            mask = self.size.fit_mask(seen.whole_mask(frame.shape))
            (wide,) = self._wide.start(self.size.fit_frame(frame), [mask])
            if grown:
                return Track(place, wide.recalling(track.close))
            return replace(track, wide=wide.recalling(track.wide).unseen())
        return track

    def _start_close(self, frame: np.ndarray, mask: np.ndarray, track: Track) -> ObjectMemory:
        window, size = track.place.window(self._side, self.size, frame), self._close_size
        return self._close.start(size.fit_frame(frame[window]), [size.fit_mask(mask[window])])[0]

    def _place(self, seen: Sighting, frame: np.ndarray) -> Place:
        scale = self.size.width / frame.shape[1], self.size.height / frame.shape[0]
        return Place.of_box(seen.box * np.tile(scale, 2))

    def _likeliest(self, margin: np.ndarray, rank: int) -> np.ndarray:
        """The place of the margin's highest peak, or of the next, `rank` times over."""
        margin, stride = margin.copy(), self.size.padded[0] / margin.shape[0]
        for _ in range(rank + 1):
            peak = cv2.minMaxLoc(margin)[3]
            cv2.circle(margin, peak, round(self._side / 6 / stride), (-np.inf,), cv2.FILLED)
        return (np.array(peak) + 0.5) * stride - self.size.corner[::-1]


def _sighting(
    size: WorkingSize,
    margin: np.ndarray,
    confidence: float,
    picture: np.ndarray,
    corner: tuple[int, int],
) -> Sighting | None:
    patch, (x, y) = size.restore(margin, picture.shape[0], picture.shape[1])
    seen = Sighting(patch, (corner[0] + x, corner[1] + y), float(confidence))
    return seen if seen.mask.any() else None
