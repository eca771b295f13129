"""The DAVIS measures (Perazzi et al., CVPR 2016) for one object in one frame."""

import math

import cv2
import numpy as np

_TOLERANCE = 0.008  # Of the frame's diagonal.


def region_similarity(predicted: np.ndarray, truth: np.ndarray) -> float:
    """J: intersection over union of two bool masks."""
    union = np.count_nonzero(predicted | truth)
    return np.count_nonzero(predicted & truth) / union if union else 1.0


def contour_accuracy(predicted: np.ndarray, truth: np.ndarray) -> float:
    """F: the F-measure of boundary pixels that lie within the tolerance of the other boundary."""
    radius = math.ceil(_TOLERANCE * math.hypot(*truth.shape))
    ours, theirs = _boundary(predicted), _boundary(truth)
    if not (ours.any() and theirs.any()):
        return float(ours.any() == theirs.any())
    x, y, width, height = cv2.boundingRect((ours | theirs).view(np.uint8))
    ours, theirs = (edge[y : y + height, x : x + width] for edge in (ours, theirs))
    precision, recall = _share_within(ours, theirs, radius), _share_within(theirs, ours, radius)
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


def _boundary(mask: np.ndarray) -> np.ndarray:
    """Pixels that differ from their neighbour to the right, below, or both."""
    padded = np.pad(mask, (0, 1), "edge")
    right, below, diagonal = padded[:-1, 1:], padded[1:, :-1], padded[1:, 1:]
    return np.asarray((mask != right) | (mask != below) | (mask != diagonal))


def _share_within(edge: np.ndarray, other: np.ndarray, radius: int) -> float:
    distance = cv2.distanceTransform((~other).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return float(np.mean(distance[edge] <= radius + 1e-3))
