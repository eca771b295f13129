from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from recordings import image

from bmvos_ros.media.encodings import decode_frame
from bmvos_ros.media.exposure import Exposure
from bmvos_ros.media.footage import open_footage
from bmvos_ros.training.scoring import region_similarity


def grey(frame):
    return cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)


def score(tracker, scene, convert):
    tracker.reset()
    tracker.add(convert(scene[0][0]), scene[0][1])
    return np.mean(
        [region_similarity(tracker.step(convert(f)).labels > 0, t > 0) for f, t in scene[1:20]]
    )


@pytest.mark.parametrize(
    ("gain", "offset", "dtype"),
    [(257, 0, "<u2"), (4, 0, ">u2"), (1, 29_000, "<u2"), (0.05, -3, "<f4")],
)
def test_deep_pictures_are_tracked_as_well_as_8_bit_ones(tracker, scene, gain, offset, dtype):
    exposure, encoding = Exposure(), "32FC1" if "f" in dtype else "mono16"

    def through_sensor(frame):
        values = (grey(frame) * float(gain) + offset).astype(dtype)
        values[::37, ::41], values[5::37, 7::41] = 0, np.nan if "f" in dtype else 65535
        return decode_frame(image(encoding, values), exposure)

    plain = score(tracker, scene, lambda frame: np.dstack([grey(frame)] * 3))
    assert score(tracker, scene, through_sensor) > plain - 0.03 > 0.7


def test_a_hot_spot_neither_flashes_nor_flattens_the_scene(scene):
    exposure, room = Exposure(), grey(scene[0][0]).astype("u2") + 29_000
    with_flame = room.copy()
    with_flame[:50, :100] = 60_000
    shown = [exposure.to_bytes(pixels)[60:].astype(int) for pixels in [room] + [with_flame] * 99]
    assert np.abs(np.diff(shown, axis=0)).mean((1, 2)).max() < 12
    assert shown[-1].std() > shown[0].std() / 3


def test_a_jump_in_offset_is_followed_at_once(scene):
    exposure, room = Exposure(), grey(scene[0][0]).astype("u2")
    np.testing.assert_array_equal(exposure.to_bytes(room + 1000), exposure.to_bytes(room + 9000))


@pytest.mark.parametrize("noise", [0, 3])
def test_a_small_warm_thing_stands_out_from_a_plain_wall(noise):
    wall = np.random.default_rng(0).normal(29_000, noise, (240, 320)).astype("u2")
    wall[100:112, 100:112] += 500
    shown = Exposure().to_bytes(wall)
    assert shown[:90].std() < 5
    assert shown[106, 106] > shown[:90].mean() + 200


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("convert", [grey, np.copy])
def test_deep_frame_files_use_their_own_range(tmp_path, scene, suffix, convert):
    pixels = convert(scene[0][0])
    stored = pixels if pixels.ndim == 2 else pixels[..., ::-1]
    cv2.imwrite(str(tmp_path / f"0{suffix}"), stored.astype("u2") + 7680)
    ((_, picture),) = open_footage(tmp_path).frames
    assert np.corrcoef(picture[..., 0].ravel(), np.atleast_3d(pixels)[..., 0].ravel())[0, 1] > 0.99
    assert np.ptp(picture) == 255


def test_a_thermal_video_uses_its_own_range(tmp_path, scene):
    pixels = grey(scene[0][0])
    with av.open(str(tmp_path / "thermal.mkv"), "w") as video:
        stream = video.add_stream("ffv1", Fraction(9), width=426, height=240, pix_fmt="gray16le")
        frame = av.VideoFrame.from_ndarray(pixels.astype("u2") + 7680, format="gray16le")
        video.mux([*stream.encode(frame), *stream.encode()])
    ((_, picture),) = open_footage(tmp_path / "thermal.mkv").frames
    assert np.corrcoef(picture[..., 0].ravel(), pixels.ravel())[0, 1] > 0.99
