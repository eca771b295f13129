"""Following objects at one working size: in the whole frame or, when small, in a close-up."""

from dataclasses import dataclass, replace

import numpy as np

from bmvos_ros.engines import Engine, ObjectMemory
from bmvos_ros.network.settings import NarrowSettings, Settings
from bmvos_ros.tracking.doubles import is_scattered
from bmvos_ros.tracking.geometry import WorkingSize
from bmvos_ros.tracking.sightings import Sighting, paint
from bmvos_ros.tracking.view import Look, View
from bmvos_ros.tracking.window import ENTER, LEAVE, Place

_SMALLEST_CLOSE_UP = 128
_REFRESH_EVERY = 30  # Frames in a close-up between renewals of the whole-frame memory.
# The whole frame's confidence from which a close-up checks its suggestion. Only the whole frame
# knows the object's doubles, so its doubts count, unless the object is too small for it to judge.
_WORTH_A_LOOK, _WORTH_A_LOOK_IF_TINY, _TINY = 0.8, 0.1, 24


@dataclass(frozen=True)
class Track:
    place: Place
    wide: ObjectMemory  # While there is a close-up, it only serves to search.
    close: ObjectMemory | None = None
    age: int = 0  # Frames in the close-up.
    lost: bool = False


class Pursuit:
    """Holds no object: tracks go in and new ones come out, so a failed step loses nothing."""

    def __init__(self, model: Engine, size: WorkingSize, settings: Settings) -> None:
        narrow = isinstance(settings, NarrowSettings)  # `paper` gets none of our additions.
        side = min(getattr(settings, "close_up", 0), min(size.padded) // 32 * 32)
        self.size, self._side = size, side if side >= _SMALLEST_CLOSE_UP else 0
        self._wide = View(model, size, narrow)
        self._close = View(model, WorkingSize(side, side), narrow) if self._side else self._wide

    def start(self, frame: np.ndarray, labels: np.ndarray, wanted: list[int]) -> list[Track]:
        memories, tracks = self._wide.start(frame, (labels == label for label in wanted)), []
        for label, memory in zip(wanted, memories, strict=True):
            given = Sighting(labels == label, (0, 0), 1.0)
            place = replace(self._place(given, frame), scattered=is_scattered(given.mask))
            track = Track(place, memory)
            small = track.place.extent < ENTER * self._side
            tracks.append(self._move_in(frame, track, given) if small else track)
        return tracks

    def advance(
        self, frame: np.ndarray, tracks: dict[int, Track]
    ) -> tuple[dict[int, Track], dict[int, Sighting]]:
        """Return the tracks after this frame, and a sighting for each object that is in it."""
        tracks = dict(tracks)
        sightings: dict[int, Sighting] = {}
        for i, track in tracks.items():
            if track.close and not track.lost:
                tracks[i], seen = self._look_closely(frame, track, track.close, track.place)
                sightings |= {i: seen} if seen else {}
        rest = {i: track for i, track in tracks.items() if i not in sightings}
        memories, places = [t.wide for t in rest.values()], [t.place for t in rest.values()]
        regions = [None if t.lost else t.place.surroundings() for t in rest.values()]
        looks = dict(zip(rest, self._wide.look(frame, memories, places, regions), strict=True))
        # Those that are still tracked come first, and so keep their pixels from the lost.
        for i in sorted(rest, key=lambda i: rest[i].lost or bool(rest[i].close)):
            if rest[i].close:
                track, seen = self._search(frame, rest[i], looks[i])
            else:
                track, seen = replace(rest[i], wide=looks[i].found.memory), looks[i].seen
            if not (seen and track.lost and _is_taken(seen, sightings, frame)):
                tracks[i] = track
                sightings |= {i: seen} if seen else {}
        return {i: self._settle(frame, t, sightings.get(i)) for i, t in tracks.items()}, sightings

    def _look_closely(
        self, frame: np.ndarray, track: Track, memory: ObjectMemory, place: Place
    ) -> tuple[Track, Sighting | None]:
        rows, columns = place.window(self._side, self.size, frame)
        zoom, corner = place.zoom(self._side), (columns.start, rows.start)
        (look,) = self._close.look(frame[rows, columns], [memory], [place], [None], zoom, corner)
        return replace(track, close=look.found.memory, lost=track.lost or not look.seen), look.seen

    def _search(self, frame: np.ndarray, track: Track, wide: Look) -> tuple[Track, Sighting | None]:
        """The whole frame suggests a place, else the last one is tried, and a close-up decides."""
        assert track.close
        place = replace(track.place, velocity=np.zeros(2))
        if wide.seen:
            place = place.found_at(self._place(wide.seen, frame))
            if place.extent > LEAVE * self._side:
                return Track(place, wide.found.memory, lost=True), wide.seen
        elif wide.found.confidence > (
            _WORTH_A_LOOK_IF_TINY if place.extent < _TINY else _WORTH_A_LOOK
        ):
            place = replace(place, centre=self.size.peak(wide.found))
        return self._look_closely(frame, track, track.close.unseen(), place)

    def _settle(self, frame: np.ndarray, track: Track, seen: Sighting | None) -> Track:
        """Note where the object is, and begin or end its close-up."""
        if not seen:
            return replace(track, lost=True)
        place = self._place(seen, frame)
        place = track.place.found_at(place) if track.lost else track.place.moved_to(place)
        track = Track(place, track.wide, track.close, track.age + 1 if track.close else 0)
        if not track.close:
            if place.extent < ENTER * self._side:
                return self._move_in(frame, track, seen, lasting=track.wide)
        elif (grown := place.extent > LEAVE * self._side) or track.age % _REFRESH_EVERY == 0:
            (wide,) = self._wide.start(frame, [seen.whole_mask(frame.shape)])
            if grown:
                return Track(place, wide.recalling(track.close))
            return replace(track, wide=wide.recalling(track.wide).unseen())
        return track

    def _move_in(
        self, frame: np.ndarray, track: Track, seen: Sighting, lasting: ObjectMemory | None = None
    ) -> Track:
        window = track.place.window(self._side, self.size, frame)
        (close,) = self._close.start(frame[window], [seen.whole_mask(frame.shape)[window]])
        return Track(track.place, track.wide.unseen(), close.recalling(lasting or close))

    def _place(self, seen: Sighting, frame: np.ndarray) -> Place:
        scale = np.array([self.size.width, self.size.height]) / frame.shape[1::-1]
        first, last = seen.box.reshape(2, 2) * scale
        area = np.count_nonzero(seen.mask) * scale.prod()
        return Place(
            (first + last) / 2, float(max(last - first)), float(area), np.zeros(2), last - first
        )


def _is_taken(seen: Sighting, others: dict[int, Sighting], frame: np.ndarray) -> bool:
    """A lost object must not be found on a double that is tracked already."""
    return bool((paint(others, frame.shape)[seen.region][seen.mask] > 0).mean() > 0.5)
