"""Prompts that came by a topic, and so may have overtaken their frame."""

from collections.abc import Callable, Iterator

from bmvos_ros.errors import InputError
from bmvos_ros.stream.prompts import Action, Prompt

_MOST_WAITING = 64
_PATIENCE_FRAMES = 30  # After these, what a prompt waits for is not going to come.


class Waiting:
    """One thread may `add` while another does the rest."""

    def __init__(self) -> None:
        self._prompts: list[tuple[Prompt, int]] = []
        self._frames = 0

    def add(self, prompt: Prompt) -> None:
        if len(self._prompts) == _MOST_WAITING:
            raise InputError(f"{_MOST_WAITING} prompts are already waiting for their frames")
        self._prompts.append((prompt, self._frames + _PATIENCE_FRAMES))

    def count_frame(self) -> None:
        self._frames += 1

    def clear(self) -> None:
        self._prompts.clear()

    def due(self, stamp: int, has_object: Callable[[Prompt], object]) -> Iterator[Prompt]:
        """In order, but keypoints have a topic of their own, and may overtake their object too."""
        for prompt, last_frame in list(self._prompts):
            if self._frames < last_frame:
                is_early = prompt.after > stamp
                if prompt.action is Action.MARK and (is_early or not has_object(prompt)):
                    continue
                if is_early:
                    return
            self._prompts.remove((prompt, last_frame))
            yield prompt
