"""What every model offers to the engines and to training."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from torch import Tensor, nn

Tensors = tuple[Tensor, ...]


class Network(nn.Module, ABC):
    """A tracker as five pure functions, whose output shapes depend on input shapes alone.

    `encode` and `link` run once a frame; the others run once per object. Images are
    [B, 3, H, W], RGB in 0..1, with H and W multiples of 16.
    """

    architecture: ClassVar[str]
    settings: Any  # A dataclass; weight files store its fields.

    @abstractmethod
    def encode(self, image: Tensor) -> Tensors:
        """Return the image's features. The first is the key that `link` takes."""

    @abstractmethod
    def link(self, previous_key: Tensor, key: Tensor) -> Tensors:
        """Match the previous frame to this one, bijectively."""

    @abstractmethod
    def start(self, features: Tensors, mask: Tensor) -> Tensors:
        """Return the memory of a new object from its mask, [B, 1, H, W] in 0..1."""

    @abstractmethod
    def segment(self, features: Tensors, links: Tensors, memory: Tensors) -> Tensor:
        """Return the object's logit, [B, 1, H / s, W / s] for the model's output stride s."""

    @abstractmethod
    def remember(self, features: Tensors, memory: Tensors, probability: Tensor) -> Tensors:
        """Return the memory after this frame. `probability` is shaped like the logit."""
