"""The batches of a run. Each depends on the seed, the rank and the step alone, so runs resume."""

from collections.abc import Callable, Iterator

import numpy as np
import torch
from torch import Tensor
from torch.utils.data import DataLoader, Dataset, default_collate

from bmvos_ros.errors import InputError
from bmvos_ros.network.base import Tensors
from bmvos_ros.training.clips import Clip, ClipMaker
from bmvos_ros.training.config import TrainingConfig
from bmvos_ros.training.loss import images_of

_BLOCK = 48  # Batches that are gone through `reuse` times before the next ones.


class Batches(Dataset[Clip | InputError]):
    def __init__(
        self, maker: ClipMaker, config: TrainingConfig, rank: int, device: torch.device
    ) -> None:
        self._maker, self._config, self._rank, self._device = maker, config, rank, device

    def __getitem__(self, number: int) -> Clip | InputError:
        try:
            return self.make(number)
        except InputError as error:
            return error  # Raised in a worker, it would come back wrapped in a traceback.

    def make(self, number: int) -> Clip:
        config = self._config
        rng = np.random.default_rng([config.seed, number, self._rank])
        side, clips = config.batches[number % len(config.batches)]
        batch: Clip = default_collate([self._maker.make(rng, side) for _ in range(clips)])
        return batch

    def stream(
        self, done: int, encode: Callable[[Tensor], Tensors]
    ) -> Iterator[tuple[Clip, Tensors]]:
        """Yield the batches of the steps after `done`, with what `encode` makes of their images."""
        reuse, steps = self._config.reuse, range(done, self._config.steps)
        numbers = [step // (_BLOCK * reuse) * _BLOCK + step % _BLOCK for step in steps]
        workers = max(1, torch.get_num_threads() // 2)
        sampler = list(dict.fromkeys(numbers))
        loader = iter(DataLoader(self, None, sampler=sampler, num_workers=workers))
        waiting: dict[int, tuple[Clip, Tensors]] = {}
        for step, number in zip(steps, numbers, strict=True):
            if number not in waiting:
                loaded = next(loader)
                if isinstance(loaded, InputError):
                    raise loaded
                batch = Clip(*(part.to(self._device) for part in loaded))
                waiting[number] = batch, encode(images_of(batch))
            last_use = step // _BLOCK % reuse == reuse - 1
            yield waiting.pop(number) if last_use else waiting[number]
