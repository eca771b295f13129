"""Ids and names."""

import re
from collections.abc import Sequence

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import MAX_ID

_DEFAULT_NAME = re.compile(r"object_\d+")


class Roster:
    """A removed id goes to the back of the queue, so a slow reader never confuses two objects."""

    def __init__(self) -> None:
        self.names: dict[int, str] = {}
        self._free = list(range(1, MAX_ID + 1))

    def propose(
        self, labels: list[int], ids: Sequence[int] | None, names: Sequence[str] | None
    ) -> dict[int, str]:
        """Return the id and name for each of a mask's labels. Nothing changes until `enrol`."""
        chosen = self._ids_from_mask(labels) if ids is None else _checked_ids(ids, len(labels))
        if isinstance(names, str):
            names = [names]
        if names is not None and len(names) != len(labels):
            raise InputError(f"the mask has {len(labels)} object(s) but {len(names)} name(s)")
        proposed = {
            object_id: name or self.names.get(object_id, f"object_{object_id}")
            for object_id, name in zip(chosen, names or [""] * len(labels), strict=True)
        }
        everyone = list((self.names | proposed).values())
        for object_id, name in proposed.items():
            if _DEFAULT_NAME.fullmatch(name) and name != f"object_{object_id}":
                raise InputError(f"the name {name!r} is kept for the object with that id")
            if everyone.count(name) > 1:
                raise InputError(f"the name {name!r} is already in use")
        return proposed

    def enrol(self, objects: dict[int, str]) -> None:
        self.names = dict(sorted((self.names | objects).items()))
        self._free = [object_id for object_id in self._free if object_id not in objects]

    def release(self, objects: Sequence[int | str]) -> list[int]:
        """Drop objects, given by id or name: all of them, or none if one is unknown."""
        ids_by_name = {name: object_id for object_id, name in self.names.items()}
        for item in objects:
            if item not in ids_by_name and item not in self.names:
                raise InputError(f"no object {item!r} is being tracked")
        ids = sorted(
            {ids_by_name[item] if isinstance(item, str) else int(item) for item in objects}
        )
        for object_id in ids:
            del self.names[object_id]
        self._free += ids
        return ids

    def _ids_from_mask(self, labels: list[int]) -> list[int]:
        if labels in ([1], [255]):
            if not self._free:
                raise InputError(f"all {MAX_ID} ids are in use")
            return self._free[:1]
        for label in labels:
            if label in self.names:
                raise InputError(f"id {label} is in use; give it in `ids` to correct that object")
        return labels


def _checked_ids(ids: Sequence[int], count: int) -> list[int]:
    if len(ids) != count:
        raise InputError(f"the mask has {count} object(s) but {len(ids)} id(s)")
    valid = all(isinstance(i, int | np.integer) and 1 <= i <= MAX_ID for i in ids)
    if not valid or len(set(ids)) != count:
        raise InputError(f"ids must be distinct whole numbers from 1 to {MAX_ID}, not {list(ids)}")
    return [int(object_id) for object_id in ids]
