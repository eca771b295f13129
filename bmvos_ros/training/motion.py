"""Random motion for layers, and random faults for the camera."""

import cv2
import numpy as np

from bmvos_ros.training.layers import Pose


def log_uniform(rng: np.random.Generator, least: float, most: float) -> float:
    return float(np.exp(rng.uniform(np.log(least), np.log(most))))


def direction(rng: np.random.Generator) -> np.ndarray:
    vector = rng.normal(0, 1, 2)
    return vector / np.linalg.norm(vector)


def smear(frame: np.ndarray, motion: np.ndarray) -> np.ndarray:
    """Motion blur, over (x, y) pixels."""
    end = np.round(motion / 2).astype(int)
    reach = np.abs(end)
    kernel = np.zeros(2 * reach[::-1] + 1, np.float32)
    cv2.line(kernel, tuple(reach - end), tuple(reach + end), (1,))
    return cv2.filter2D(frame, -1, kernel / kernel.sum())


def random_pose(rng: np.random.Generator, position: np.ndarray, scale: float) -> Pose:
    shape = np.array([np.log(scale), 0, 0, 0]) + rng.normal(0, [0, 0.15, 0.06, 0.04])
    return Pose(position, shape, rng.normal(0, 2, (5, 5, 2)), mirrored=rng.random() < 0.5)


def glide(rng: np.random.Generator, start: Pose, frames: int, speed: float) -> list[Pose]:
    """Poses of consecutive video frames, at roughly `speed` pixels a frame."""
    velocity = rng.normal(0, speed, 2)
    turn = rng.normal(0, [0.04, 0.04, 0.02, 0.02]) * rng.uniform(0.2, 1.5)
    wobble = rng.uniform(0.5, 4)
    poses = [start]
    while len(poses) < frames:
        last = poses[-1]
        position = last.position + velocity + rng.normal(0, 0.4 * speed, 2)
        bend = last.bend + rng.normal(0, wobble, last.bend.shape)
        poses.append(Pose(position, last.shape + turn, bend, last.mirrored, last.colour))
    return poses


def long_before(rng: np.random.Generator, pose: Pose, side: int) -> Pose:
    """The same layer many seconds earlier."""
    zoom = 0.7 if rng.random() < 0.25 else 0.35  # Things come close, and go far.
    return Pose(
        np.clip(pose.position + rng.normal(0, 0.2 * side, 2), 0.1 * side, 0.9 * side),
        pose.shape + rng.normal(0, [zoom, 0.3, 0.15, 0.12]),
        rng.normal(0, rng.uniform(2, 10), pose.bend.shape),
        pose.mirrored != (rng.random() < 0.3),
        random_colour(rng, rng.uniform(0, 1)),
    )


def random_colour(rng: np.random.Generator, strength: float) -> np.ndarray:
    saturation = np.exp(rng.normal(0, 0.3 * strength))
    mix = saturation * np.eye(3) + (1 - saturation) / 3
    gain = np.exp(strength * (rng.normal(0, 0.25) + rng.normal(0, 0.06, (3, 1))))
    return np.hstack([gain * mix, np.full((3, 1), rng.normal(0, 14 * strength))])


def film(rng: np.random.Generator, frames: list[np.ndarray]) -> np.ndarray:
    """Pass frames through one imperfect camera."""
    look = random_colour(rng, 0.7)
    if rng.random() < 0.13:
        look[:] = look.mean(0)
    shaky = rng.random() < 0.35
    softness = rng.uniform(0.6, 1.8) if rng.random() < 0.15 else 0  # As in a close-up.
    noise = rng.uniform(2, 12) if rng.random() < 0.15 else 0
    filmed = []
    for clean in frames:
        frame = cv2.transform(clean, look * np.exp(rng.normal(0, 0.04)))
        if rng.random() < (0.6 if shaky else 0.05):
            frame = smear(frame, direction(rng) * log_uniform(rng, 3, 20))
        if noise:
            grain = rng.standard_normal((*frame.shape[:2], 1), np.float32)
            frame = np.clip(frame + noise * grain, 0, 255).astype(np.uint8)
        if softness:
            frame = cv2.GaussianBlur(frame, (0, 0), softness)
        if rng.random() < 0.25:
            quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))]
            frame = np.asarray(cv2.imdecode(cv2.imencode(".jpg", frame, quality)[1], 1))
        filmed.append(frame)
    return np.stack(filmed)
