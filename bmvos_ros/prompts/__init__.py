"""A box, clicks or a photo -> a mask. Torch and the models are loaded on first use."""

from bmvos_ros.prompts.drawing import outline
from bmvos_ros.prompts.photo import PhotoFinder

__all__ = ["PhotoFinder", "outline"]
