"""What happens in a training clip: one target among moving, look-alike and covering things."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bmvos_ros.training import motion
from bmvos_ros.training.layers import Layer, Pose
from bmvos_ros.training.photos import Photo
from bmvos_ros.training.things import Things, plain_photo, plain_thing, with_cords


class Stage:
    """Builds `layers`, back to front, with a pose for each frame."""

    def __init__(self, rng: np.random.Generator, side: int, length: int) -> None:
        self._rng, self._side, self._length = rng, side, length
        self._speed = motion.log_uniform(rng, 1.5, 24)
        self._jump = self._chance(0.8)  # Frame 0 is many seconds before the rest.
        self.layers: list[Layer] = []
        # Frame 1's true mask is fed back, as if the target had been tracked since frame 0.
        self.guided = self._jump and self._chance(0.55)
        self.scored = np.ones(length, bool)  # False where the mask cannot be inferred.

    def from_stills(self, things: Things) -> None:
        rng, thing, in_place = self._rng, things.pick(self._rng), self._chance(0.6)
        cutout = things.cut_out(thing)
        if not in_place and self._chance(0.35):
            cutout = things.scrap(rng) if self._chance(0.5) else plain_thing(rng)
        if self._chance(0.15):
            cutout = with_cords(rng, cutout)
        centre = rng.uniform(0.2, 0.8, 2) * self._side
        pose = self._placed(cutout, centre, 0.6 if in_place else 0.25)
        if not in_place and self._chance(0.15):
            pose.shape[0] = np.log(rng.uniform(14, 48) / cutout.extent)
        target = self._animate(cutout.as_target(in_place), pose)
        self.layers.append(self._scenery(things))
        if not in_place and self._chance(0.5):
            self.layers.append(self._scenery(things, leaves=1.0))

        others = [self._bystander(things, thing) for _ in range(rng.binomial(3, 0.42))]
        twinned = self._chance(0.2)
        if twinned:
            others.insert(rng.integers(len(others) + 1), self._twin(cutout, pose))
        covering = len(others) if in_place else rng.binomial(len(others), 0.35)
        self.layers += [*others[covering:], target, *others[:covering]]
        if self._chance(0.15):
            bars = motion.random_pose(rng, centre, 1)
            self.layers.append(self._animate(things.bars(rng), bars, leaves=0.7))

        if self._chance(0.25):
            self._cover_part_at_first(things, target.poses[0], cutout.extent)

        if self.guided and not twinned and self._chance(0.2):
            # Stills cannot turn round. A look-alike in frame 0 stands in for the other side.
            stand_in = things.cut_out(things.look_alike(rng, thing))
            stand_in.poses = self._only(range(1), [self._placed(stand_in, centre, 0.6)])
            self.layers.append(stand_in.as_target(in_place=True))
            target.poses[0], self.scored[1] = None, False
        elif self._chance(0.36):
            self._hide(things, thing, target, cutout, twinned)

    def from_video(self, frames: Sequence[Layer], things: Things | None) -> None:
        """`frames` are a real video's, each anchored where a camera would follow the target."""
        rng, self._jump, self._speed = self._rng, False, self._speed / 4
        centre = rng.uniform(0.35, 0.65, 2) * self._side
        poses = motion.glide(rng, self._placed(frames[0], centre, 0.4), self._length, self._speed)
        poses[0] = replace(poses[0], colour=motion.random_colour(rng, 0.4))
        if things:
            self.layers.append(self._scenery(things))
        for index, frame in enumerate(frames):
            frame.poses = self._only(range(index, index + 1), poses)
            self.layers.append(frame.as_target(in_place=True))
        if things and self._chance(0.4):
            self.layers.append(self._bystander(things, things.pick(rng)))
        if things and self._chance(0.15):
            self._cut_away(things, things.pick(rng), self._absence())
        elif not things and self._chance(0.3):
            gone = self._absence()
            self._cover(None, frames[gone.start], frames[gone.start], gone)

    def _hide(self, things: Things, thing: int, target: Layer, cutout: Layer, twin: bool) -> None:
        """Cover the target, take it away, or turn the camera elsewhere. It may come back."""
        rng, way = self._rng, self._rng.random()
        gone = range(int(rng.integers(2, self._length)), self._length) if twin else self._absence()
        if way < 0.35:
            self._cover(things, target, cutout, gone)
        elif way < 0.65 and target.cutout is not None:
            target.poses[gone.start : gone.stop] = [None] * len(gone)
        else:
            self._cut_away(things, thing, gone)
        last = target.poses[-1]
        if last and gone.stop < self._length and self._chance(0.7):
            back = motion.long_before(rng, last, self._side)
            target.poses[gone.stop :] = motion.glide(
                rng, back, self._length - gone.stop, self._speed
            )

    def _cover_part_at_first(self, things: Things, pose: Pose | None, extent: float) -> None:
        """What the first frame did not show must be recognised as the object's later."""
        assert pose is not None
        rng, scrap, size = self._rng, things.scrap(self._rng), extent * np.exp(pose.shape[0])
        aside = pose.position + motion.direction(rng) * size * rng.uniform(0.25, 0.5)
        scrap.poses = self._only(range(1), [motion.random_pose(rng, aside, size / scrap.extent)])
        self.layers.append(scrap)

    def _absence(self) -> range:
        start = int(self._rng.integers(1, self._length - 1))
        return range(start, min(self._length, start + int(self._rng.integers(1, 4))))

    def _cover(self, things: Things | None, target: Layer, cutout: Layer, frames: range) -> None:
        """Something larger slides over the target, and is halfway there a frame earlier."""
        rng, pose = self._rng, target.poses[frames.start]
        assert pose is not None
        cover = plain_thing(rng) if not things or self._chance(0.4) else things.scrap(rng)
        extent = max(cutout.extent, 1) * np.exp(pose.shape[0])
        scale = extent * rng.uniform(1.4, 2.4) / cover.extent
        cover.poses = self._only(frames, [motion.random_pose(rng, pose.position, scale)])
        over = cover.poses[frames.start]
        if over and frames.start > 1:
            aside = pose.position + motion.direction(rng) * extent * rng.uniform(0.5, 1.3)
            cover.poses[frames.start - 1] = replace(over, position=aside)
        self.layers.append(cover)

    def _cut_away(self, things: Things, thing: int, frames: range) -> None:
        """Another scene, often with a prominent object of its own."""
        rng, scenes = self._rng, [self._scenery(things)]
        if self._chance(0.7):
            other = things.look_alike(rng, thing) if self._chance(0.4) else things.pick(rng)
            layer = things.cut_out(other)
            pose = self._placed(layer, rng.uniform(0.2, 0.8, 2) * self._side, 0.6)
            if other != thing:
                scenes.append(self._animate(replace(layer, cutout=None), pose))
        self.layers += [replace(scene, poses=self._only(frames, scene.poses)) for scene in scenes]

    def _twin(self, cutout: Layer, pose: Pose) -> Layer:
        """An identical object beside the target, which only its history tells apart."""
        rng, extent = self._rng, cutout.extent * np.exp(pose.shape[0])
        beside = pose.position + motion.direction(rng) * extent * rng.uniform(0.45, 1.4)
        shape = pose.shape + rng.normal(0, [0.06, 0.08, 0.02, 0.02])
        if self._jump:
            self.guided, self.scored[1] = True, False
        return self._animate(replace(cutout), replace(pose, position=beside, shape=shape), 0.4)

    def _bystander(self, things: Things, thing: int) -> Layer:
        rng, kind = self._rng, self._rng.random()
        if kind < 0.8:
            layer = things.cut_out(
                things.look_alike(rng, thing) if kind < 0.5 else things.pick(rng)
            )
        else:
            layer = things.scrap(rng) if kind < 0.9 else plain_thing(rng)
        pose = self._placed(layer, rng.uniform(0, 1, 2) * self._side, 0.25)
        pose.shape[0] -= 0.2
        return self._animate(layer, pose, leaves=0.5)

    def _scenery(self, things: Things, leaves: float = 0.0) -> Layer:
        rng, side = self._rng, self._side
        photo: Photo = plain_photo(rng) if self._chance(0.07) else things.photo(rng)
        size = np.array(photo.labels.shape[::-1])
        scale = max(1.2 * side / size.min(), 0.7) * rng.uniform(1, 1.6)
        anchor = size / 2 + rng.uniform(-0.5, 0.5, 2) * (size - side / scale)
        pose = motion.random_pose(rng, np.full(2, side / 2), scale)
        return self._animate(Layer(photo, anchor), pose, leaves)

    def _animate(self, layer: Layer, pose: Pose, leaves: float = 0.0) -> Layer:
        """`leaves` is the chance that the layer was not there long before."""
        layer.poses = list(motion.glide(self._rng, pose, self._length, self._speed))
        if self._jump:
            before = motion.long_before(self._rng, pose, self._side)
            layer.poses[0] = None if self._chance(leaves) else before
        return layer

    def _placed(self, layer: Layer, position: np.ndarray, least_scale: float) -> Pose:
        wanted = self._side * motion.log_uniform(self._rng, 0.2, 1.2)
        scale = float(np.clip(wanted / layer.extent, least_scale, 2.2))
        return motion.random_pose(self._rng, position, scale)

    def _only(self, frames: range, poses: Sequence[Pose | None]) -> list[Pose | None]:
        """Hidden outside `frames`. A single pose serves for all of them."""
        return [poses[t % len(poses)] if t in frames else None for t in range(self._length)]

    def _chance(self, probability: float) -> bool:
        return bool(self._rng.random() < probability)
