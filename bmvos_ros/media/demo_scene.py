"""A drawn scene with true masks: a mug and a ball that cross a table while the camera pans."""

import cv2
import numpy as np

FRAMES = 150
NAMES = ("mug", "ball")
_WIDTH, _HEIGHT, _PAN, _SPRITE = 854, 480, 120, 200


class DemoScene:
    def __init__(self) -> None:
        self._table = _table(np.random.default_rng(0))
        self._sprites = _mug(), _ball()

    def render(self, index: int) -> tuple[np.ndarray, np.ndarray]:
        """The RGB frame and its labels. The scene repeats every `FRAMES` frames."""
        phase = 2 * np.pi * index / FRAMES
        left = round(_PAN * (1 + np.sin(phase)) / 2)
        frame = self._table[:, left : left + _WIDTH].copy()
        labels = np.zeros((_HEIGHT, _WIDTH), np.uint8)
        poses = (  # x, y, degrees, scale
            (427 - 240 * np.cos(phase), 270, 14 * np.sin(2 * phase), 1 + 0.2 * np.sin(phase)),
            (427 + 280 * np.cos(phase), 370 - 130 * np.sin(phase) ** 2, 4.8 * index, 0.62),
        )
        for label, (sprite, pose) in enumerate(zip(self._sprites, poses, strict=True), 1):
            x, y, angle, scale = pose
            matrix = cv2.getRotationMatrix2D((_SPRITE / 2, _SPRITE / 2), angle, scale)
            matrix = matrix + np.array([[0, 0, x - _SPRITE / 2], [0, 0, y - _SPRITE / 2]])
            colour, alpha = (cv2.warpAffine(part, matrix, (_WIDTH, _HEIGHT)) for part in sprite)
            frame = cv2.blendLinear(colour, frame, alpha, 1 - alpha)
            labels[alpha > 0.5] = label
        return frame, labels


def _table(rng: np.random.Generator) -> np.ndarray:
    size = _WIDTH + _PAN, _HEIGHT
    grain = cv2.resize(rng.normal(0, 9, (160, 8)), size, interpolation=cv2.INTER_CUBIC)
    room = np.array([176.0, 132, 88]) + grain[..., None]
    room[:170] = 206, 210, 214
    left = 20
    while left < size[0]:  # Books along the wall.
        width, height = int(rng.integers(18, 44)), int(rng.integers(70, 140))
        colour = rng.integers(40, 190) + rng.integers(-35, 35, 3)
        room[176 - height : 176, left : left + width] = colour
        room[190 - height : 198 - height, left + 4 : left + width - 4] = 225
        left += width + int(rng.choice([1, 1, 2, 70]))
    room = cv2.GaussianBlur(room, (0, 0), 0.8) + rng.normal(0, 2, room.shape)
    return np.asarray(np.clip(room, 0, 255), np.uint8)


def _mug() -> tuple[np.ndarray, np.ndarray]:
    colour = np.full((_SPRITE, _SPRITE, 3), (200, 44, 40), np.uint8)
    shape = np.zeros((_SPRITE, _SPRITE), np.uint8)
    cv2.rectangle(shape, (30, 40), (140, 160), (255,), cv2.FILLED)
    for y in 40, 160:
        cv2.ellipse(shape, (85, y), (55, 16), 0, 0, 360, (255,), cv2.FILLED)
    cv2.ellipse(shape, (140, 100), (40, 38), 0, -90, 90, (255,), 16)
    cv2.ellipse(colour, (85, 40), (49, 12), 0, 0, 360, (62, 36, 24), cv2.FILLED, cv2.LINE_AA)
    cv2.putText(colour, "ROS", (48, 120), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (250, 245, 235), 3)
    return _shaded(colour, shape)


def _ball() -> tuple[np.ndarray, np.ndarray]:
    colour = np.full((_SPRITE, _SPRITE, 3), (40, 96, 210), np.uint8)
    shape = np.zeros((_SPRITE, _SPRITE), np.uint8)
    cv2.circle(shape, (100, 100), 90, (255,), cv2.FILLED)
    for x in 0, 200:
        cv2.circle(colour, (x, 100), 70, (248, 214, 60), 16, cv2.LINE_AA)
    return _shaded(colour, shape)


def _shaded(colour: np.ndarray, shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    alpha = shape.astype(np.float32) / 255
    roundness = 0.35 + 0.65 * cv2.GaussianBlur(alpha, (0, 0), 14)
    return (colour * roundness[..., None]).astype(np.uint8), cv2.GaussianBlur(alpha, (3, 3), 0)
