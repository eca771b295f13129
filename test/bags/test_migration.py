import math
import shutil
import sqlite3
from pathlib import Path

import pytest
import yaml
from recordings import read_bag, write_bag
from rosbags.highlevel import AnyReader

from bmvos_ros.bags.reading import Bag
from bmvos_ros.cli.main import main
from bmvos_ros.stream.topics import OBJECTS

# What release 0.1.0 published for the demo scene: no object, both objects, both lost.
FORMAT_1 = Path(__file__).parents[1] / "stored/bag_0.1.0"


def raw(path):
    bag = Bag(path)
    return [(c.topic, time, (c.msgtype, bytes(data))) for c, time, data in bag.raw(bag.connections)]


def as_humble_records(path):
    """sqlite3, with no definitions or hashes."""
    write_bag(path, raw(FORMAT_1), "sqlite3")
    with sqlite3.connect(path / f"{path.name}.db3") as database:
        database.executescript(
            "DROP TABLE message_definitions; UPDATE schema SET schema_version = 3"
        )
    metadata = yaml.safe_load((path / "metadata.yaml").read_text())
    metadata["rosbag2_bagfile_information"]["version"] = 5
    for topic in metadata["rosbag2_bagfile_information"]["topics_with_message_count"]:
        del topic["topic_metadata"]["type_description_hash"]
    (path / "metadata.yaml").write_text(yaml.safe_dump(metadata))
    return path


@pytest.mark.parametrize(
    "source", [lambda _: FORMAT_1, lambda _: FORMAT_1 / "format_1.mcap", as_humble_records]
)
def test_format_1_opens_whole(tmp_path, source):
    new = tmp_path / "new"
    assert main(["migrate", str(source(tmp_path / "old")), str(new)]) == 0
    empty, seen, lost = read_bag(new)["/bmvos/objects"]
    assert (empty.objects, empty.image_width, empty.spatial_frame_id) == ([], 854, "camera_optical")
    mug = seen.objects[0]
    assert (mug.name, mug.state, mug.area, mug.box.x_offset) == ("mug", 1, 18660, 115)
    assert mug.centroid.x == 181.35755627009647
    assert math.isnan(mug.inside_point.x)
    assert not any([mug.position_valid, mug.bearing_valid, mug.pixel_velocity_valid])
    assert [(item.name, item.state) for item in lost.objects] == [("mug", 0), ("object_2", 0)]
    assert [event[:2] for event in raw(new)] == [event[:2] for event in raw(FORMAT_1)]
    assert raw(new)[2] == raw(FORMAT_1)[2]
    with AnyReader([new]) as reader:  # It checks the stored definitions against their hashes.
        assert reader.message_count == 4
    assert main(["migrate", str(new), str(tmp_path / "again")]) == 0
    assert raw(tmp_path / "again") == raw(new)


def test_a_failed_migration_leaves_only_the_original(tmp_path):
    write_bag(
        tmp_path / "old", [*raw(FORMAT_1), ("/bmvos/objects", 10**10, (OBJECTS, b"\0\1\0\0?"))]
    )
    assert main(["migrate", str(tmp_path / "old"), str(tmp_path / "new")]) == 2
    assert not (tmp_path / "new").exists()
    shutil.copytree(FORMAT_1, tmp_path / "kept")
    assert main(["migrate", str(tmp_path / "kept"), str(tmp_path / "kept")]) == 2
    assert raw(tmp_path / "kept") == raw(FORMAT_1)
