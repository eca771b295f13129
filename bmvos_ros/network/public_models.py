"""Other people's models, which come from huggingface.co on first use."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bmvos_ros.errors import InputError, needing_extra

if TYPE_CHECKING:
    import torch


@contextlib.contextmanager
def fetching(name: str) -> Iterator[None]:
    """Around loading what `bmvos download NAME` fetches: a failure says what to install."""
    try:
        with needing_extra("prompts"):
            yield
    except OSError as error:
        raise InputError(
            f"{name} needs a model from huggingface.co, which cannot be reached; "
            f"run `bmvos download {name}` once where it can"
        ) from error


def quickest_dtype(device: str) -> "torch.dtype":
    """A GPU is quick enough in 32 bits for work that is not done on every frame."""
    import torch

    is_quicker = device == "cpu" and torch.ops.mkldnn._is_mkldnn_bf16_supported()
    return torch.bfloat16 if is_quicker else torch.float32
