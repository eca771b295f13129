"""The demo scene as an RGB-D camera, which also shows the tracker its objects."""

from typing import Any

import cv2
import numpy as np
from geometry_msgs.msg import Quaternion, Transform, TransformStamped, Vector3
from rclpy.node import Node
from sensor_msgs.msg import CameraInfo, CompressedImage, Image

from bmvos_ros.media.demo_scene import NAMES, DemoScene
from bmvos_ros.ros.conversion import is_installed, make_message, message_class
from bmvos_ros.ros.outputs import latched
from bmvos_ros.ros.process import ros_context, spin_until_signalled
from bmvos_ros.srv import AddObjects
from bmvos_ros.stream.messages import Messages
from bmvos_ros.stream.topics import COMPRESSED_IMAGE, NODE_NAME, TF_MESSAGE

_RATE_HZ = 15
_FOCAL_PX = 700.0
_DEPTHS_MM = np.array([1500, 800, 650], np.uint16)  # Of the background, the mug and the ball.
_FRAME = "demo_optical"


class DemoCamera(Node):
    def __init__(self) -> None:
        super().__init__("demo_camera")
        self._scene, self._messages, self._index = DemoScene(), Messages(make_message), 0
        self._image = self.create_publisher(Image, "~/image", 10)
        self._depth = self.create_publisher(CompressedImage, "~/depth/compressed", 10)
        self._info = self.create_publisher(CameraInfo, "~/camera_info", 10)
        self._add = self.create_client(AddObjects, f"{NODE_NAME}/add_objects")
        self._has_prompted = False
        if is_installed(TF_MESSAGE):
            self._stand_level()
        self.create_timer(1 / _RATE_HZ, self._publish)

    def _stand_level(self) -> None:
        forward = Quaternion(x=-0.5, y=0.5, z=-0.5, w=0.5)
        pose = TransformStamped(
            header=self._messages.header(0, "demo_world"),
            child_frame_id=_FRAME,
            transform=Transform(translation=Vector3(z=0.3), rotation=forward),
        )
        publisher = self.create_publisher(message_class(TF_MESSAGE), "/tf_static", latched(1))
        publisher.publish(make_message(TF_MESSAGE, transforms=[pose]))

    def _publish(self) -> None:
        frame, labels = self._scene.render(self._index)
        self._index += 1
        header = self._messages.header(self.get_clock().now().nanoseconds, _FRAME)
        image = self._messages.image(frame, header)
        self._info.publish(_calibration(header, *labels.shape))
        # Raw depth on top of the picture would overrun Fast DDS's default buffer.
        png = cv2.imencode(".png", _DEPTHS_MM[labels])[1].ravel()
        self._depth.publish(
            make_message(COMPRESSED_IMAGE, header=header, format="16UC1; png compressed", data=png)
        )
        self._image.publish(image)
        if not self._has_prompted and self._add.service_is_ready():
            mask, self._has_prompted = self._messages.image(labels, header), True
            self._add.call_async(AddObjects.Request(mask=mask, image=image, names=NAMES))


def _calibration(header: Any, height: int, width: int) -> CameraInfo:
    k = [_FOCAL_PX, 0.0, (width - 1) / 2, 0.0, _FOCAL_PX, (height - 1) / 2, 0.0, 0.0, 1.0]
    return CameraInfo(header=header, height=height, width=width, k=k)


def main() -> None:
    with ros_context():
        spin_until_signalled([DemoCamera()])
