"""Reports -> ROS messages, in the classes of whichever library will send or store them."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np

from bmvos_ros.media.overlay import PALETTE
from bmvos_ros.stream import topics
from bmvos_ros.stream.history import SECOND
from bmvos_ros.stream.prompts import Marks, Prompt
from bmvos_ros.stream.reports import Observation, Report, Vector
from bmvos_ros.tracking import State

# A type's name and some of its fields -> a message. Byte arrays are given as NumPy's.
Make = Callable[..., Any]

_STATES = {State.LOST: 0, State.TRACKING: 1}
_ARROW, _SPHERE, _TEXT, _DELETE_ALL = 0, 2, 9, 3  # visualization_msgs/Marker
_NOWHERE = math.nan, math.nan
_SMALLEST_MARKER_M, _TEXT_HEIGHT_M = 0.02, 0.06


class Messages:
    def __init__(self, make: Make, frame_prefix: str = "") -> None:
        self._make, self._frame_prefix = make, frame_prefix.strip("/")

    def objects(self, report: Report) -> Any:
        frame, (height, width) = report.tracked.frame, report.tracked.result.labels.shape
        return self._make(
            topics.OBJECTS,
            header=self.header(frame.stamp, frame.message.header.frame_id),
            image_width=width,
            image_height=height,
            objects=[self._object(item) for item in report.objects],
            spatial_frame_id=report.spatial_frame_id,
        )

    def others(self, report: Report, wanted: Callable[[str], bool]) -> Iterator[tuple[str, Any]]:
        """Every other output that is wanted, with its message; the small ones first."""
        frame, labels = report.tracked.frame, report.tracked.result.labels
        header = self.header(frame.stamp, frame.message.header.frame_id)
        spatial = self.header(frame.stamp, report.spatial_frame_id)
        placed = [item for item in report.objects if item.position]
        for item in report.objects:
            # Pixels get no frame_id, so that no tool takes them for metres.
            if item.centroid and wanted(topic := f"{item.name}/centroid"):
                yield topic, self._stamped(item.centroid, self.header(frame.stamp))
            if item.position and wanted(topic := f"{item.name}/position"):
                yield topic, self._stamped(item.position, spatial)
            if item.keypoints and wanted(topic := f"{item.name}/keypoints"):
                yield topic, self._keypoints(item, header, report.spatial_frame_id)
        if placed and spatial.frame_id and wanted("/tf"):
            frames = [self._object_frame(item, spatial) for item in placed]
            yield "/tf", self._make(topics.TF_MESSAGE, transforms=frames)
        if wanted("detections"):
            found = [self._detection(item, item.box, header) for item in report.objects if item.box]
            yield (
                "detections",
                self._make(topics.OUTPUTS["detections"], header=header, detections=found),
            )
        if wanted("markers"):
            markers = list(self._markers(report, spatial))
            yield "markers", self._make(topics.OUTPUTS["markers"], markers=markers)
        for item in report.objects:
            if wanted(topic := f"{item.name}/mask"):
                yield topic, self.image((labels == item.id).view(np.uint8) * np.uint8(255), header)
        if wanted("labels"):
            yield "labels", self.image(labels, header)
        if wanted("overlay"):
            yield "overlay", self.image(report.overlay, header)
        if wanted("overlay/compressed"):
            yield "overlay/compressed", self.jpeg(report.overlay, header)

    def of_prompt(self, prompt: Prompt) -> Any:
        fields = {"header": self.header(prompt.after), "names": list(prompt.names)}
        fields["ids"] = np.array(prompt.ids, np.uint8)
        fields |= self.images(prompt.stamp, mask=prompt.labels, image=prompt.picture)
        return self._make(topics.PROMPT, action=int(prompt.action), **fields)

    def of_marks(self, prompt: Prompt, marks: Marks) -> Any:
        header, fields = self.header(prompt.after), self.marking(marks)
        return self._make(topics.KEYPOINT_PROMPT, header=header, id=prompt.ids[0], **fields)

    def marking(self, marks: Marks) -> dict[str, Any]:
        """The fields that `SetKeypoints` and `KeypointPrompt` share."""
        fields = {
            "keypoint_names": [*marks.points],
            "keypoints": self.points(marks.points.values()),
        }
        return fields | self.images(marks.stamp, image=marks.picture, mask=marks.mask)

    def images(self, stamp: int, **pictures: np.ndarray | None) -> dict[str, Any]:
        """Those that are given."""
        given = {name: pixels for name, pixels in pictures.items() if pixels is not None}
        return {
            name: self.image(pixels.view(np.uint8), self.header(stamp))
            for name, pixels in given.items()
        }

    def points(self, pixels: Iterable[Sequence[float]]) -> list[Any]:
        return [self._point(tuple(map(float, pixel))) for pixel in pixels]

    def header(self, stamp: int, frame_id: str = "") -> Any:
        time = self._make(
            "builtin_interfaces/msg/Time", sec=stamp // SECOND, nanosec=stamp % SECOND
        )
        return self._make("std_msgs/msg/Header", stamp=time, frame_id=frame_id)

    def image(self, pixels: np.ndarray, header: Any) -> Any:
        """`mono8` from HxW uint8, `rgb8` from HxWx3, `16UC1` from HxW uint16."""
        plain = "mono8" if pixels.ndim == 2 else "rgb8"
        return self._make(
            topics.IMAGE,
            header=header,
            height=pixels.shape[0],
            width=pixels.shape[1],
            encoding=plain if pixels.dtype == np.uint8 else "16UC1",
            step=pixels[0].nbytes,
            data=np.ascontiguousarray(pixels).view(np.uint8).ravel(),
        )

    def jpeg(self, picture: np.ndarray, header: Any) -> Any:
        data = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].ravel()
        description = "rgb8; jpeg compressed bgr8"
        return self._make(topics.COMPRESSED_IMAGE, header=header, format=description, data=data)

    def _point(self, values: Vector | None, kind: str = "Point") -> Any:
        return self._make(
            f"geometry_msgs/msg/{kind}", **dict(zip("xyz", values or (), strict=False))
        )

    def _vector(self, values: Vector | None) -> Any:
        return self._point(values, "Vector3")

    def _stamped(self, values: Vector, header: Any) -> Any:
        return self._make(topics.POINT, header=header, point=self._point(values))

    def _object(self, item: Observation) -> Any:
        x0, y0, x1, y1 = item.box or (0, 0, 0, 0)
        box = {"x_offset": x0, "y_offset": y0, "width": x1 - x0, "height": y1 - y0}
        return self._make(
            "bmvos_ros/msg/TrackedObject",
            id=item.id,
            name=item.name,
            state=_STATES[item.state],
            confidence=item.confidence,
            centroid=self._point(item.centroid or _NOWHERE),
            box=self._make("sensor_msgs/msg/RegionOfInterest", **box),
            area=item.area,
            inside_point=self._point(item.inside_point or _NOWHERE),
            orientation=item.orientation or 0.0,
            elongation=item.elongation or 0.0,
            pixel_velocity_valid=item.pixel_velocity is not None,
            pixel_velocity=self._vector(item.pixel_velocity),
            bearing_valid=item.bearing is not None,
            bearing=self._vector(item.bearing),
            position_valid=item.position is not None,
            position=self._point(item.position),
            extent=self._vector(item.extent),
            velocity_valid=item.velocity is not None,
            velocity=self._vector(item.velocity),
        )

    def _keypoints(self, item: Observation, header: Any, spatial_frame_id: str) -> Any:
        keypoints = [
            self._make(
                "bmvos_ros/msg/Keypoint",
                name=point.name,
                visible=point.visible,
                confidence=point.confidence,
                pixel=self._point(
                    _NOWHERE if point.x is None or point.y is None else (point.x, point.y)
                ),
                position_valid=point.position is not None,
                position=self._point(point.position),
            )
            for point in item.keypoints
        ]
        fields = {"id": item.id, "keypoints": keypoints, "spatial_frame_id": spatial_frame_id}
        return self._make(topics.KEYPOINTS, header=header, **fields)

    def _object_frame(self, item: Observation, header: Any) -> Any:
        transform = self._make(
            "geometry_msgs/msg/Transform", translation=self._vector(item.position)
        )
        return self._make(
            "geometry_msgs/msg/TransformStamped",
            header=header,
            child_frame_id=f"{self._frame_prefix}/{item.name}",
            transform=transform,
        )

    def _detection(self, item: Observation, box: tuple[int, int, int, int], header: Any) -> Any:
        def make(name: str, **fields: Any) -> Any:
            return self._make(f"vision_msgs/msg/{name}", **fields)

        x0, y0, x1, y1 = map(float, box)
        centre = make("Pose2D", position=make("Point2D", x=(x0 + x1) / 2, y=(y0 + y1) / 2))
        hypothesis = make("ObjectHypothesis", class_id=item.name, score=item.confidence)
        return make(
            "Detection2D",
            header=header,
            id=str(item.id),
            bbox=make("BoundingBox2D", center=centre, size_x=x1 - x0, size_y=y1 - y0),
            results=[make("ObjectHypothesisWithPose", hypothesis=hypothesis)],
        )

    def _markers(self, report: Report, header: Any) -> Iterator[Any]:
        """Each array starts afresh and expires, so nothing outlives its object or the camera."""
        yield self._make("visualization_msgs/msg/Marker", header=header, action=_DELETE_ALL)
        for item in report.objects:
            if not (header.frame_id and item.bearing and report.camera_position):
                continue
            if item.position and item.extent:
                tip, size = item.position, tuple(max(x, _SMALLEST_MARKER_M) for x in item.extent)
                yield self._marker(item, header, "body", 0.6, size, tip, type=_SPHERE)
            else:
                tip = tuple(np.add(report.camera_position, item.bearing).tolist())
                ends = [self._point(report.camera_position), self._point(tip)]
                yield self._marker(
                    item, header, "bearing", 1.0, (0.01, 0.03, 0.05), None, type=_ARROW, points=ends
                )
            size = 0.0, 0.0, _TEXT_HEIGHT_M
            yield self._marker(item, header, "name", 1.0, size, tip, type=_TEXT, text=item.name)
            yield from self._keypoint_markers(item, header)

    def _keypoint_markers(self, item: Observation, header: Any) -> Iterator[Any]:
        dot, letters = (_SMALLEST_MARKER_M,) * 3, (0.0, 0.0, _TEXT_HEIGHT_M / 2)
        for point in item.keypoints:
            if at := point.position:
                yield self._marker(
                    item, header, f"keypoint/{point.name}", 1.0, dot, at, type=_SPHERE
                )
                part = f"keypoint_name/{point.name}"
                yield self._marker(
                    item, header, part, 1.0, letters, at, type=_TEXT, text=point.name
                )

    def _marker(
        self,
        item: Observation,
        header: Any,
        part: str,
        opacity: float,
        size: Vector,
        at: Vector | None,
        **fields: Any,
    ) -> Any:
        red, green, blue = (PALETTE[item.id] / 255).tolist()
        return self._make(
            "visualization_msgs/msg/Marker",
            header=header,
            ns=part,
            id=item.id,
            pose=self._make("geometry_msgs/msg/Pose", position=self._point(at)),
            scale=self._vector(size),
            color=self._make("std_msgs/msg/ColorRGBA", r=red, g=green, b=blue, a=opacity),
            lifetime=self._make("builtin_interfaces/msg/Duration", sec=1),
            **fields,
        )
