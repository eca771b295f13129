"""Masks as people make them -> label images."""

import cv2
import numpy as np

from bmvos_ros.errors import InputError
from bmvos_ros.limits import MAX_ID, check_frame_size

SAME_PAINT = 48  # Colours this close in every channel are one paint, blurred or compressed.
_FLAT = 8  # Away from edges, even a poor JPEG stays this close to its paint.
_MOST_PAINTS = 32


def present_ids(labels: np.ndarray) -> list[int]:
    counts = cv2.calcHist([labels], [0], None, [256], [0, 256])
    return [int(label) for label in np.flatnonzero(counts) if label]


def check_frame(frame: np.ndarray, what: str = "frame") -> None:
    if not isinstance(frame, np.ndarray):
        raise InputError(f"a {what} must be a NumPy array, not {type(frame).__name__}")
    if frame.dtype != np.uint8 or frame.ndim != 3 or frame.shape[2] != 3:
        raise InputError(f"a {what} must be RGB uint8 HxWx3, not {frame.dtype} {frame.shape}")
    check_frame_size(frame.shape[1], frame.shape[0], f"the {what}")


def labels_of(frame: np.ndarray, mask: np.ndarray, what: str = "frame") -> np.ndarray:
    """`to_labels` for a mask that must mark something in this frame."""
    check_frame(frame, what)
    labels = to_labels(mask)
    size = f"{labels.shape[1]}x{labels.shape[0]}"
    if labels.shape != frame.shape[:2]:
        raise InputError(f"the mask is {size} but the {what} is {frame.shape[1]}x{frame.shape[0]}")
    if not labels.any():
        raise InputError(f"the {size} mask is empty")
    return labels


def one_object(frame: np.ndarray, mask: np.ndarray, what: str = "frame") -> np.ndarray:
    """`labels_of` as bools, where there is no telling which of several objects is meant."""
    labels = labels_of(frame, mask, what)
    if (count := len(present_ids(labels))) > 1:
        raise InputError(f"the {what}'s mask marks {count} objects, and must mark one")
    return labels > 0


def to_labels(mask: np.ndarray) -> np.ndarray:
    """Return HxW uint8 ids.

    Whole numbers are ids already. Each colour of a painted mask is an object, and so is what an
    alpha channel cuts out. Soft or compressed edges go to the nearest paint.
    """
    mask = np.asarray(mask)
    channels = mask.shape[2] if mask.ndim == 3 else 1
    if mask.ndim not in (2, 3) or channels not in (1, 3, 4) or mask.dtype.kind not in "biuf":
        raise InputError(f"a mask must be HxW numbers or RGB(A), not {mask.dtype} {mask.shape}")
    check_frame_size(mask.shape[1], mask.shape[0], "the mask")
    pixels = _to_bytes(mask.reshape(*mask.shape[:2], channels))
    if channels == 4:
        alpha, pixels = pixels[..., 3], pixels[..., :3]
        if alpha.min() < alpha.max():
            return (alpha > alpha.max() // 2).astype(np.uint8)
    if all(np.array_equal(pixels[..., 0], plane) for plane in np.moveaxis(pixels, 2, 0)[1:]):
        grey = np.ascontiguousarray(pixels[..., 0])
        if grey.max() < SAME_PAINT or has_crisp_regions(grey):
            return grey
        pixels = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
    return _label_paints(pixels)


def has_crisp_regions(labels: np.ndarray) -> bool:
    """Whether most values fill regions, as ids do, rather than line edges."""
    present = present_ids(labels)
    if len(present) < 2:
        return True
    total, inner = (np.bincount(v, minlength=256) for v in (labels.ravel(), _interior(labels)))
    return bool(np.mean(4 * inner[present] >= total[present]) > 0.5)


def _to_bytes(mask: np.ndarray) -> np.ndarray:
    if mask.dtype.itemsize == 1 and mask.dtype.kind != "i":
        return mask.astype(np.uint8, copy=False)
    if not np.isfinite(mask).all() or mask.min() < 0:
        raise InputError("the mask has negative or non-finite values")
    highest = mask.max()
    if mask.dtype.kind == "f" and highest <= 1:
        return (mask > 0.5).astype(np.uint8)
    if highest == 65535:
        return (mask // 257).astype(np.uint8)
    if highest > MAX_ID:
        raise InputError(f"the mask has the value {highest}, but ids end at {MAX_ID}")
    return np.rint(mask).astype(np.uint8)


def _interior(codes: np.ndarray) -> np.ndarray:
    """The value of each 2x2 block that has only one."""
    corner = codes[:-1, :-1]
    flat = (corner == codes[1:, :-1]) & (corner == codes[:-1, 1:]) & (corner == codes[1:, 1:])
    return np.asarray(corner[flat])


def _label_paints(pixels: np.ndarray) -> np.ndarray:
    paints = _find_paints(pixels)
    labels = np.zeros(pixels.shape[:2], np.uint8)
    nearest = _distance(pixels, np.zeros(3))
    for label, paint in enumerate(paints, 1):
        distance = _distance(pixels, paint)
        # The edge of one paint can have the colour of another, so a paint only spreads locally.
        core = cv2.erode((distance < SAME_PAINT).view(np.uint8), np.ones((2, 2), np.uint8))
        near = cv2.dilate(core, np.ones((9, 9), np.uint8)).view(bool) | (len(paints) == 1)
        closer = (distance < nearest) & near
        labels[closer], nearest[closer] = label, distance[closer]
    flat, background = nearest <= _FLAT, labels == 0
    if flat.mean() < 0.75 or 2 * np.count_nonzero(flat & background) <= background.sum():
        raise InputError("the mask should be flat colours on black; is it a photo?")
    return labels


def _find_paints(pixels: np.ndarray) -> list[np.ndarray]:
    """The colours, other than black, that fill regions."""
    codes = pixels.astype(np.int32) @ np.array([65536, 256, 1], np.int32)
    values, counts = np.unique(_interior(codes), return_counts=True)
    colours = np.stack([values >> 16, values >> 8 & 255, values & 255], 1)
    paints = [np.zeros(3)]
    for index in np.argsort(-counts, kind="stable")[:1024]:
        colour = colours[index]
        if np.abs(np.array(paints) - colour).max(1).min() <= SAME_PAINT:
            continue
        similar = (_distance(pixels, colour) < SAME_PAINT // 2).view(np.uint8)
        if 4 * cv2.countNonZero(cv2.erode(similar, np.ones((5, 5), np.uint8))) > similar.sum():
            paints.append(colour)
        if len(paints) > _MOST_PAINTS:
            raise InputError(f"the mask has over {_MOST_PAINTS} colours; is it a photo?")
    brightest = pixels.reshape(-1, 3)[pixels.sum(2).argmax()]
    return sorted(paints[1:], key=tuple, reverse=True) or [brightest]


def _distance(pixels: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """The largest difference in any channel."""
    table = np.abs(np.arange(256)[:, None, None] - colour).astype(np.uint8)
    red, green, blue = cv2.split(cv2.LUT(pixels, table))
    return np.asarray(np.maximum(np.maximum(red, green), blue))
