"""How long a box, a click and a photo take, in Python and through a node with a live camera.

Run as `PYTHONPATH=test python -m benchmarks.prompts DAVIS`.
"""

import argparse
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
import psutil
from benchmarks.footage import points_on, read_video
from bmvos_ros.srv import FindObject
from ros_harness import Robot, executable, running, to_image
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from bmvos_ros.benchmark.clips import back_and_forth
from bmvos_ros.correspondence import match
from bmvos_ros.media.places import box_around
from bmvos_ros.prompts import PhotoFinder, outline


def in_python(pictures, masks):
    frame, box, points = pictures[0], box_around(masks[0]), points_on(masks[0], 10)
    finder = PhotoFinder(pictures[50], masks[50])
    for name, call in {
        "box": lambda: outline(frame, box),
        "click": lambda: outline(frame, clicks=points[:1]),
        "photo, in view": lambda: finder.find(frame),
        "match, with masks": lambda: match(frame, pictures[50], points, masks[0], masks[50]),
        "match, with the detector": lambda: match(frame, pictures[50], points),
    }.items():
        print(f"  {name}: {np.median(timeit.repeat(call, number=1, repeat=4)[1:]):.2f} s")


def through_the_node(pictures, masks):
    """Another object, a corner of the picture, is tracked at 30 Hz meanwhile."""
    images, lap = [to_image(p, Header()) for p in pictures], back_and_forth(len(pictures))
    robot, shown = Robot(), iter(lap * 100)
    client = robot.node.create_client(FindObject, "bmvos/find_object")

    def play(name, until):
        began, before, sent = time.perf_counter(), len(robot.answers), 0
        while not until(time.perf_counter() - began):
            image, sent = images[next(shown)], sent + 1
            image.header = robot.header()
            robot.camera.publish(image)
            robot.spin_until(lambda: False, began + sent / 30 - time.perf_counter())
        share = (len(robot.answers) - before) / sent
        print(
            f"  node, {name}: {time.perf_counter() - began:.1f} s, {share:.0%} of frames answered"
        )

    def is_tracked(_):
        if not reply.done():
            return False
        assert reply.result().success, reply.result().message
        return any(i.id == reply.result().id and i.state for i in robot.answers[-1].objects)

    box = {"box": [*map(float, box_around(masks[0]))]}
    photo = {"photo": images[50], "photo_mask": to_image(masks[50], Header())}
    with (
        tempfile.TemporaryDirectory() as folder,
        running([executable("tracker")], Path(folder, "log")) as node,
    ):
        robot.plug_in()
        robot.show(pictures[0])
        robot.add(masks[0])
        play("no request", lambda seconds: seconds > 5)
        for name, fields in ("first box", box), ("box", box), ("photo", photo):
            robot.call(Trigger, "reset")
            robot.show(pictures[0])
            robot.add(np.uint8(np.indices(masks[0].shape).max(0) < 200))
            shown = iter(lap * 100)
            reply = client.call_async(FindObject.Request(**fields))
            play(f"{name} until it is tracked", is_tracked)
        process = psutil.Process(node.pid)
        print(
            "  resident MB:", [p.memory_info().rss // 10**6 for p in (process, *process.children())]
        )
    robot.close()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("davis", type=Path)
    arguments = parser.parse_args()
    for size in (320, 240), (854, 480), (1920, 1080):
        print(size)
        in_python(*read_video(arguments.davis, "cows", size))
    through_the_node(*read_video(arguments.davis, "cows", (640, 480)))


if __name__ == "__main__":
    main()
