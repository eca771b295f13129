"""The network's functions in the one form that engines compile: tuples in, a tuple out."""

from torch import nn

from bmvos_ros.network.base import Network, Tensors


class Stages(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def encode(self, frame: Tensors) -> Tensors:
        # Permuting HWC leaves the image channels-last in memory.
        return tuple(self.network.encode((frame[0][None].float() / 255).permute(0, 3, 1, 2)))

    def link(self, keys: Tensors) -> Tensors:
        return tuple(self.network.link(*keys))

    def start(self, features: Tensors, mask: Tensors) -> Tensors:
        return tuple(self.network.start(features, *mask))

    def segment(self, features: Tensors, links: Tensors, memory: Tensors) -> Tensors:
        logit, confidence = self.network.segment(features, links, memory)
        return logit.float(), confidence

    def link_and_segment(
        self, features: Tensors, previous_key: Tensors, memory: Tensors
    ) -> Tensors:
        """For a window, whose links no other object shares: each call has a cost of its own."""
        return self.segment(features, self.link((*previous_key, features[0])), memory)

    def survey(self, features: Tensors, memory: Tensors) -> Tensors:
        return tuple(self.network.survey(features, memory))

    def remember(self, features: Tensors, memory: Tensors, found: Tensors) -> Tensors:
        return tuple(self.network.remember(features, memory, *found))
