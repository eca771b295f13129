"""A box, clicks or a photo -> a mask. Torch and the models are loaded on first use."""

from bmvos_ros.prompts.photo import PhotoFinder
from bmvos_ros.prompts.pointing import outline

__all__ = ["PhotoFinder", "outline"]
