"""The seeded suite of robot scenes, made from the stills that no model trains on."""

from dataclasses import replace

import cv2
import numpy as np

from bmvos_ros.training import motion
from bmvos_ros.training.layers import Canvas, Layer, Pose
from bmvos_ros.training.photos import read_stills
from bmvos_ros.training.things import Things, plain_thing

HALVES = ("tuning", "test")
SIZE = np.array([640, 480])
FRAMES = 40
GONE = range(12, 27)  # In the cases where the object leaves.


def held_out_things(stills, half):
    photos = [p for folder in sorted(stills.iterdir()) for p in read_stills(folder, held_out=True)]
    return Things(photos[HALVES.index(half) :: 2])


class Scene:
    """Each case returns a list of (frame, labels)."""

    def __init__(self, things, seed):
        self._things, self._rng = things, np.random.default_rng(seed)

    def small(self):
        target = self._roaming(self._thing(), self._rng.uniform(20, 44))
        return self._film([self._room(), *self._clutter(4, 40), target], [target])

    def look_alikes(self):
        """Two identical objects start apart, and pass each other with their boxes touching."""
        thing, extent, rng = self._thing(), self._rng.uniform(70, 150), self._rng
        height = extent * cv2.boundingRect(thing.cutout)[3] / thing.extent
        across = np.linspace(-1, 1, FRAMES)[:, None] * (rng.choice([-220, 220]), 0)
        pair = [
            self._moving(thing, extent, SIZE / 2 + side * (across + np.array([0, height / 2])))
            for side in (1, -1)
        ]
        return self._film([self._room(), *rng.permutation(pair)], pair[:1])

    def touching(self):
        path = self._path(0.18)
        angles = np.linspace(0, 2.5, FRAMES)[:, None] + np.arange(3) * 2 * np.pi / 3
        group = [
            self._moving(self._thing(), 150, path + 55 * np.stack([np.cos(a), np.sin(a)], 1))
            for a in angles.T
        ]
        return self._film([self._room(), *group], group)

    def plain(self):
        rng = self._rng
        others = [self._roaming(plain_thing(rng), rng.uniform(50, 130), 0.1) for _ in range(4)]
        target = self._roaming(plain_thing(rng), rng.uniform(50, 130))
        return self._film([self._room(), *self._clutter(4, 120), *others[1:], target], [target])

    def greyscale(self):
        return [
            (cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB), labels)
            for frame, labels in self._ordinary()
        ]

    def blur(self):
        rng, (first, *rest) = self._rng, self._ordinary()
        return [first] + [
            (motion.smear(frame, motion.direction(rng) * rng.uniform(5, 21)), labels)
            for frame, labels in rest
        ]

    def dropped_frames(self):
        """Three times the usual motion, and half of those frames dropped at random."""
        first, *rest = self._ordinary(pace=3)
        return [first] + [shot for shot in rest if self._rng.random() < 0.5]

    def turned_away(self):
        shots, elsewhere = self._ordinary(), self._ordinary()
        return [
            (elsewhere[t][0], 0 * labels) if t in GONE else self._mirrored_after(t, frame, labels)
            for t, (frame, labels) in enumerate(shots)
        ]

    def taken_away(self):
        target = self._roaming(self._thing(), motion.log_uniform(self._rng, 30, 200))
        for t, pose in enumerate(target.poses):
            if t >= GONE.start:
                target.poses[t] = (
                    None if t in GONE else replace(pose, position=SIZE - pose.position)
                )
        return self._film([self._room(), *self._clutter(3, 120), target], [target])

    def covered(self):
        """A larger thing slides over the object, which then turns up elsewhere."""
        rng, extent = self._rng, motion.log_uniform(self._rng, 40, 140)
        target = self._roaming(self._thing(), extent, 0.25)
        path = np.array([pose.position for pose in target.poses])
        approach = np.maximum(GONE.start - np.arange(FRAMES), 0)[:, None] * extent / 4
        path[GONE.stop :] = path[GONE.stop]
        scrap = plain_thing(rng) if rng.random() < 0.5 else self._things.scrap(rng)
        cover = self._moving(scrap, 2.8 * extent, path + approach * motion.direction(rng))
        for pose in target.poses[GONE.stop :]:
            pose.position = np.where(path[-1] < SIZE / 2, 0.87, 0.13) * SIZE
        return self._film([self._room(), *self._clutter(2, 120), target, cover], [target])

    def _ordinary(self, pace=1):
        target = self._roaming(self._thing(), self._rng.uniform(90, 220), pace=pace)
        layers = [self._room(), *self._clutter(3, 140), target]
        return self._film(layers, [target])

    def _thing(self):
        """One with enough body to have an outline at any size."""
        while True:
            layer = self._things.cut_out(self._things.pick(self._rng))
            if layer.extent >= 60 and np.count_nonzero(layer.cutout) > 0.2 * layer.extent**2:
                return layer

    def _room(self):
        photo = self._things.photo(self._rng)
        size = np.array(photo.labels.shape[::-1])
        scale = np.log(1.25 * (SIZE / size).max())
        poses = [Pose(p, np.array([scale, 0, 0, 0]), np.zeros((5, 5, 2))) for p in self._path(0.08)]
        return Layer(photo, size / 2, poses=poses)

    def _clutter(self, count, extent):
        return [self._roaming(self._thing(), extent, 0.08) for _ in range(count)]

    def _roaming(self, layer, extent, reach=0.28, pace=1):
        aside = self._rng.uniform(-1, 1, 2) * (0.33 - reach) * SIZE
        return self._moving(layer, extent, self._path(reach, pace) + aside)

    def _path(self, reach, pace=1):
        return SIZE * (0.5 + reach * self._waves((2,), pace))

    def _waves(self, shape, pace=1):
        rate, phase = self._rng.uniform(0.03, 0.1, shape), self._rng.uniform(0, 2 * np.pi, shape)
        return np.sin(np.multiply.outer(np.arange(FRAMES), pace * rate) + phase)

    def _moving(self, layer, extent, path):
        """The layer turns, bends, and changes in size and brightness as it goes."""
        shapes = self._waves((4,)) * (0.15, 0.35, 0.08, 0.08) + (
            np.log(extent / layer.extent),
            0,
            0,
            0,
        )
        bends, gains = extent / 40 * self._waves((5, 5, 2)), 1 + 0.15 * self._waves(())
        poses = [
            Pose(position, shape, bend, colour=gain * np.eye(3, 4))
            for position, shape, bend, gain in zip(path, shapes, bends, gains, strict=True)
        ]
        return replace(layer, poses=poses)

    def _film(self, layers, targets):
        shots = []
        for t in range(FRAMES):
            labels = np.zeros(SIZE[::-1], np.uint8)
            for label, target in enumerate(targets, 1):
                canvas = Canvas(*labels.shape)
                for layer in layers:
                    if layer.poses[t]:
                        drawn = layer.as_target(in_place=False) if layer is target else layer
                        canvas.draw(drawn, layer.poses[t])
                labels[canvas.mask > 127] = label
            jpeg = cv2.imencode(".jpg", canvas.image, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
            shots.append((cv2.imdecode(jpeg, cv2.IMREAD_COLOR), labels))
        return shots

    @staticmethod
    def _mirrored_after(t, *pictures):
        return tuple(np.fliplr(p).copy() for p in pictures) if t >= GONE.stop else pictures


VISIBLE = ("small", "look_alikes", "touching", "plain", "greyscale", "blur", "dropped_frames")
LEAVING = ("turned_away", "taken_away", "covered")


def scenes(things, half, case, count):
    for number in range(count):
        seed = [HALVES.index(half), (VISIBLE + LEAVING).index(case), number]
        yield getattr(Scene(things, seed), case)()
