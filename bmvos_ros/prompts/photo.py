"""Looking for a photo's object. torch is imported only by the process that does the work."""

import numpy as np

from bmvos_ros.media.masks import check_frame, one_object
from bmvos_ros.prompts.reference import Reference


class PhotoFinder:
    """Finds a photo's object in frames. Without a `mask`, the photo must be mostly the object."""

    def __init__(
        self, photo: np.ndarray, mask: np.ndarray | None = None, device: str = "auto"
    ) -> None:
        self._reference, self._device = study(photo, checked_mask(photo, mask), device), device

    def find(self, frame: np.ndarray) -> np.ndarray | None:
        """Its bool mask, or None if it is not in the frame."""
        check_frame(frame)
        return look_for(self._reference, frame, self._device)


def checked_mask(photo: np.ndarray, mask: np.ndarray | None) -> np.ndarray | None:
    check_frame(photo, "photo")
    return None if mask is None else one_object(photo, mask, "photo")


def study(photo: np.ndarray, mask: np.ndarray | None, device: str) -> Reference:
    from bmvos_ros.prompts.recognition import Recogniser

    return Recogniser(device).study(photo, mask)


def look_for(reference: Reference, frame: np.ndarray, device: str) -> np.ndarray | None:
    from bmvos_ros.prompts.recognition import Recogniser

    return Recogniser(device).find(reference, frame)
