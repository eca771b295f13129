"""Leaving cores to a robot's other work."""

import os
import sys

import cv2

from bmvos_ros.errors import InputError
from bmvos_ros.limits import MAX_THREADS

_MOST_CODEC_THREADS = 8


def limit_threads(threads: int) -> None:
    """OpenCV and torch have one pool each for the whole process. 0 leaves them as they are."""
    if not (isinstance(threads, int) and 0 <= threads <= MAX_THREADS):
        raise InputError(f"threads must be 1 to {MAX_THREADS}, or 0 for all, not {threads!r}")
    if threads:
        cv2.setNumThreads(min(threads, cv2.getNumThreads()))
        # For a torch that is imported later, here or in a child process.
        os.environ["OMP_NUM_THREADS"] = os.environ["MKL_NUM_THREADS"] = str(threads)
        if torch := sys.modules.get("torch"):
            torch.set_num_threads(threads)


def codec_threads() -> int:
    """For FFmpeg, which has no pool of its own."""
    return max(1, min(cv2.getNumThreads(), _MOST_CODEC_THREADS))
