import struct
from contextlib import closing
from fractions import Fraction

import numpy as np
import pytest
from PIL import Image

from bmvos_ros.errors import InputError
from bmvos_ros.media.footage import open_footage
from bmvos_ros.media.video_writer import VideoWriter


def write_video(path, frames):
    with closing(VideoWriter(path, Fraction(25))) as video:
        for frame in frames:
            video.write(frame)


def test_frames_come_in_natural_order_without_strays(tmp_path):
    for name in "10.jpg", "2.JPG", "1.png", "._1.png", "mask.png":
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    (tmp_path / "Thumbs.db").write_bytes(b"x")
    footage = open_footage(tmp_path, exclude=tmp_path / "mask.png")
    assert [name for name, _ in footage.frames] == ["1", "2", "10"]


def test_two_files_for_one_frame_are_refused(tmp_path):
    for name in "1.jpg", "1.png":
        Image.new("RGB", (8, 8)).save(tmp_path / name)
    with pytest.raises(InputError, match="same frame"):
        open_footage(tmp_path)


def test_photos_are_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (20, 10)).save(tmp_path / "1.jpg", exif=exif)
    assert next(open_footage(tmp_path).frames)[1].shape == (20, 10, 3)


def test_a_video_keeps_its_frames_colours_and_rate(tmp_path, scene, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = type(tmp_path)("12:30 é%d.mp4")
    write_video(path, [frame[:239, :425] for frame, _ in scene[:30:10]])
    footage = open_footage(path)
    assert (footage.count, footage.rate_hz) == (3, 25)
    for (_, read), (frame, _) in zip(footage.frames, scene[:30:10], strict=True):
        assert np.abs(read.astype(int) - frame).mean() < 5


def test_a_phone_video_is_turned_upright(tmp_path, scene):
    frame, path = scene[0][0], tmp_path / "phone.mp4"
    write_video(path, [np.ascontiguousarray(np.rot90(frame))])
    identity = struct.pack(">9i", 1 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30)
    clockwise = struct.pack(">9i", 0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)
    path.write_bytes(clockwise.join(path.read_bytes().rsplit(identity, 1)))  # The track's matrix.
    assert np.abs(next(open_footage(path).frames)[1].astype(int) - frame).mean() < 5
