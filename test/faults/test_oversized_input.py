import json
import struct
import zlib
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image
from recordings import header, image, stamp_at, write_bag
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from bmvos_ros.bags.types import typestore
from bmvos_ros.media.pictures import read_mask, write_labels
from bmvos_ros.stream.topics import IMAGE


def png_of(width, height):
    """A few kilobytes that claim this size."""

    def chunk(kind, data):
        return struct.pack(f">I{len(data) + 4}sI", len(data), kind + data, zlib.crc32(kind + data))

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes(10**7)))
    return b"\x89PNG\r\n\x1a\n" + head + pixels + chunk(b"IEND", b"")


@pytest.mark.parametrize(("victim", "side"), [("mask.png", 12_000), ("frames/1.jpg", 100_000)])
def test_a_picture_bomb_is_refused_unopened(job, victim, side):
    job.leave_results()
    Path(victim).write_bytes(png_of(side, side))
    line = job.refusal(f"{job.track} --overwrite")
    assert victim in line
    assert "the limit is" in line


def test_a_video_bomb_is_refused_unopened(job):
    with av.open("bomb.mov", "w") as video:
        stream = video.add_stream("png", 30, width=16_000, height=16_000, pix_fmt="rgb24")
        packet = av.Packet(png_of(16_000, 16_000))
        packet.stream, packet.pts, packet.dts, packet.time_base = stream, 0, 0, Fraction(1, 30)
        video.mux(packet)
    line = job.refusal("track bomb.mov --mask mask.png --out out", memory=6 * 10**8)
    assert "bomb.mov" in line
    assert "the limit is" in line


def test_a_bag_bomb_is_refused(job):
    writer = Writer(Path("bomb"), version=8, storage_plugin=StoragePlugin.MCAP)
    writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
    with writer:
        writer.write(
            writer.add_connection("/image", IMAGE, typestore=typestore()), 1, bytes(2**30 + 1)
        )
    line = job.refusal("track bomb --mask mask.png --out out", memory=6 * 10**8)
    assert "the limit is" in line


def test_a_message_that_claims_a_huge_frame_costs_only_itself(job, scene):
    frames = [image("rgb8", frame, header=header(i)) for i, (frame, _) in enumerate(scene[:3])]
    frames[1].width = frames[1].height = 2**31
    write_bag(Path("bag"), [("/image", stamp_at(i), frame) for i, frame in enumerate(frames)])
    status, (line,) = job.run("track bag --mask mask.png --out out")
    assert status == 0
    assert "skipped frame 1" in line
    assert read_mask(Path("out/masks/00002.png")).any()


def test_a_frame_that_the_memory_cannot_hold_ends_in_one_line(job, scene):
    Path("large").mkdir()
    size = 8192, 8192
    Image.fromarray(scene[0][0]).resize(size, Image.NEAREST).save("large/0.jpg")
    Image.fromarray(scene[0][1] == 1).resize(size, Image.NEAREST).save("mask.png")
    job.leave_results()
    command = "track large --mask mask.png --out out --overwrite --working-size 64"
    assert "out of memory" in job.refusal(command, memory=10**9)


def test_255_objects_are_tracked_and_one_more_is_refused(job):
    labels = np.kron(np.arange(256).reshape(16, 16), np.ones((15, 27), int))[:, :426]
    Image.fromarray((labels + 1).astype(np.uint16)).save("mask.png")
    assert "ids end at 255" in job.refusal(job.track)
    write_labels(Path("mask.png"), labels.astype(np.uint8))
    for path in sorted(Path("frames").iterdir())[2:]:
        path.unlink()
    assert job.run(job.track) == (0, [])
    last = json.loads(Path("out/tracks.jsonl").read_text().splitlines()[-1])
    assert [item["id"] for item in last["objects"]] == list(range(1, 256))
