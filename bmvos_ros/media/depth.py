"""Depth images (REP 118), raw or compressed."""

import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.media.encodings import ImageMessage, decompress, is_compressed, view_pixels

_ENCODINGS = "16UC1", "mono16", "32FC1", "64FC1"


def decode_depth(image: ImageMessage) -> np.ndarray:
    """HxW, for `metres_at`."""
    if not is_compressed(image):
        if image.encoding not in _ENCODINGS:
            raise InputError(f"the depth has encoding {image.encoding[:80]!r}; use 16UC1 or 32FC1")
        return view_pixels(image, "the depth")[..., 0]
    values = decompress(image, "the compressed depth")
    if values.ndim != 2 or values.dtype not in (np.uint16, np.float32):
        raise InputError(
            f"the depth has format {image.format[:80]!r}, which is not 16-bit grey and so holds "
            "no distances; use the raw or compressedDepth topic"
        )
    return values


def metres_at(depth: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """0 where there is no reading."""
    values = depth[rows, columns].astype(float)
    if depth.dtype == np.uint16:  # Some cameras mark saturation with the largest value.
        return np.where(values < 65535, values / 1000, 0)
    return np.where(np.isfinite(values) & (values > 0), values, 0)
