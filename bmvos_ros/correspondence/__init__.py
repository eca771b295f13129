"""Keypoint transfer: points marked once, found on another picture of the object or its kind."""

from bmvos_ros.correspondence.keypoints import Keypoint, match
from bmvos_ros.correspondence.live import KeypointTracker

__all__ = ["Keypoint", "KeypointTracker", "match"]
