"""What every model offers to the engines and to training."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from torch import Tensor, nn

Tensors = tuple[Tensor, ...]


class Network(nn.Module, ABC):
    """A tracker as pure functions, whose output shapes depend on input shapes alone.

    `encode` and `link` run once a frame; the others run once per object. Images are
    [B, 3, H, W], RGB in 0..1, with H and W multiples of 16.
    """

    architecture: ClassVar[str]
    # The attribute that holds a frozen public encoder, which weight files leave out.
    public_part: ClassVar[str | None] = None
    settings: Any  # A dataclass; weight files store its fields.

    def encode(self, image: Tensor) -> Tensors:
        """Return the image's features. The first is the key that `link` takes."""
        return self.describe(image, self.public_features(image))

    def public_features(self, image: Tensor) -> Tensors:
        """The frozen part of `encode`, which training computes once for several uses."""
        return getattr(self, self.public_part)(image) if self.public_part else ()

    def own_state(self) -> dict[str, Tensor]:
        tensors = self.state_dict().items()
        return {name: t for name, t in tensors if name.partition(".")[0] != self.public_part}

    @abstractmethod
    def describe(self, image: Tensor, public: Tensors) -> Tensors:
        """The trained part of `encode`."""

    @abstractmethod
    def link(self, previous_key: Tensor, key: Tensor) -> Tensors:
        """Match the previous frame to this one, bijectively."""

    @abstractmethod
    def start(self, features: Tensors, mask: Tensor) -> Tensors:
        """Return the memory of a new object from its mask, [B, 1, H, W] in 0..1.

        What is remembered for good comes first, and the past masks come last.
        """

    @abstractmethod
    def segment(self, features: Tensors, links: Tensors, memory: Tensors) -> tuple[Tensor, Tensor]:
        """Return the logit, [B, 1, H / s, W / s] for output stride s, and a [B, 1] confidence."""

    @abstractmethod
    def remember(
        self, features: Tensors, memory: Tensors, probability: Tensor, confidence: Tensor
    ) -> Tensors:
        """Return the memory after this frame. `probability` is shaped like the logit."""

    def survey(self, features: Tensors, memory: Tensors) -> Tensors:
        """Catch up on the background of the last frame, of which `remember` saw only a part."""
        return memory
