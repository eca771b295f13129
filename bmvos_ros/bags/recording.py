"""Which of a bag's topics to track, and with what settings."""

from dataclasses import replace

from bmvos_ros.bags.reading import Bag
from bmvos_ros.errors import InputError
from bmvos_ros.stream import topics as names
from bmvos_ros.stream.settings import Recording, Settings, from_json
from bmvos_ros.stream.topics import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, CameraTopics


def find_recording(bag: Bag, chosen: CameraTopics) -> Recording:
    """What `chosen` leaves empty comes from the tracker that was recorded, else from the bag."""
    images, infos = bag.topics(IMAGE, COMPRESSED_IMAGE), bag.topics(CAMERA_INFO)
    runs = [run for run in _recorded_runs(bag) if run.topics.image in images]
    cameras = sorted({run.topics.image for run in runs}) or _cameras(bag, images)
    if not chosen.image and len(cameras) != 1:
        advice = f"several cameras; choose a topic from {', '.join(cameras)}"
        raise InputError(f"{bag.path} has {advice if cameras else 'no images'}")
    image = _existing(bag, chosen.image, images) or cameras[0]
    plain = Recording(CameraTopics(image, names.info_beside(image)), Settings())
    found = next((run for run in runs if run.topics.image == image), plain)
    info = _existing(bag, chosen.camera_info, infos) or found.topics.camera_info
    depth = found.topics.depth if found.topics.depth in images else ""
    return replace(
        found, topics=CameraTopics(image, info, _existing(bag, chosen.depth, images) or depth)
    )


def _recorded_runs(bag: Bag) -> list[Recording]:
    runs = []
    for topic in bag.topics(names.STRING):
        node, _, last = topic.rpartition("/")
        is_ours = {f"{node}/objects", f"{node}/prompts"} & {
            *bag.topics(names.OBJECTS, names.PROMPT)
        }
        if last == "settings" and is_ours:
            _, _, message = next(bag.messages({topic: (names.STRING,)}), (None, None, None))
            prompts = f"{node}/prompts" if bag.count(f"{node}/prompts") else ""
            runs.append(Recording(*from_json(message.data if message else ""), prompts))
    return runs


def _cameras(bag: Bag, images: list[str]) -> list[str]:
    """Without a tracker's own pictures, compressed twins and, if anything else is left, depth."""
    trackers = tuple(topic.removesuffix("objects") for topic in bag.topics(names.OBJECTS))
    cameras = [
        topic
        for topic in images
        if not topic.startswith(trackers)
        and (
            names.without_transport(topic) == topic or names.without_transport(topic) not in images
        )
    ]
    return [topic for topic in cameras if "depth" not in topic.lower()] or cameras


def _existing(bag: Bag, topic: str, offered: list[str]) -> str:
    """ROS 1 bags may have topics with no leading slash, and people leave it out."""
    for candidate in offered:
        if candidate.lstrip("/") == topic.lstrip("/"):
            return candidate
    if topic:
        raise InputError(
            f"{bag.path} has no topic {topic}; it has {', '.join(offered) or 'none like it'}"
        )
    return ""
