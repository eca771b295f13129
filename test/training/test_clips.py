import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from bmvos_ros.media.pictures import write_labels
from bmvos_ros.training.clips import ClipMaker
from bmvos_ros.training.config import TrainingConfig
from bmvos_ros.training.layers import Canvas, Layer, Pose
from bmvos_ros.training.photos import Photo, read_stills
from bmvos_ros.training.videos import find_training_videos


def config(**fields):
    return TrainingConfig(steps=1, batches=[(64, 1)], head_learning_rate=0, **fields)


@pytest.fixture(scope="module")
def photos(scene):
    return [Photo(frame[:, :416], labels[:, :416]) for frame, labels in scene[::20]]


def test_every_tenth_still_is_held_out(tmp_path):
    for number in range(1, 21):
        Image.new("L", (64, 64), 10 * number).save(tmp_path / f"{number:02}.jpg")
        write_labels(tmp_path / f"{number:02}.png", np.zeros((64, 64), np.uint8))
    trained, held_out = ([p.image[0, 0, 0] for p in read_stills(tmp_path, h)] for h in (0, 1))
    assert held_out == [100, 200]
    assert sorted(trained + held_out) == list(range(10, 201, 10))


def test_pixels_mask_and_teacher_keys_move_together():
    image = np.zeros((128, 160, 3), np.uint8)
    image[32:96, 16:80] = 255
    photo = Photo(image, image[..., 0] // 255, image[8::16, 8::16] / np.float32(255))
    pose = Pose(np.array([70, 50]), np.array([0.2, 0.5, 0.1, 0]), np.ones((5, 5, 2)), mirrored=True)
    canvas = Canvas(128, 128, 3)
    canvas.draw(Layer(photo, np.array([48, 64]), target=image[..., 0].copy()), pose)
    np.testing.assert_allclose(canvas.image[..., 0], canvas.mask, atol=2)
    assert np.argwhere(canvas.mask > 127).mean(0) == pytest.approx((49, 69), abs=2)
    cells = np.indices((8, 8)).reshape(2, -1).T * 16 + 7.5
    key_centre = np.average(cells, 0, canvas.keys[..., 0].ravel())
    assert key_centre == pytest.approx(np.argwhere(canvas.mask > 127).mean(0), abs=2)


@given(seed=st.integers(0, 10**6), frames=st.integers(3, 10))
def test_a_clip_starts_with_its_target_and_depends_on_the_seed_alone(photos, seed, frames):
    maker = ClipMaker(config(stills=["."], frames=frames), photos, [])
    clip, again = (maker.make(np.random.default_rng(seed), 96) for _ in range(2))
    assert clip.frames.shape == (frames, 96, 96, 3)
    assert clip.masks[0].any()
    np.testing.assert_equal(clip, again)


def test_targets_leave_and_come_back(photos):
    maker, rng = ClipMaker(config(stills=["."], frames=5), photos, []), np.random.default_rng(0)
    shown = np.array([maker.make(rng, 96).masks.any((1, 2)) for _ in range(200)])
    assert 0.1 < 1 - shown[:, 1:].mean() < 0.3
    assert (~shown[:, :-1] & shown[:, 1:]).any(1).mean() > 0.08


def test_the_papers_snippets_are_consecutive_frames_in_one_window(tmp_path):
    for folder in "JPEGImages", "Annotations":
        (tmp_path / folder / "v").mkdir(parents=True)
    for index in range(15):
        labels = np.zeros((200, 300), np.uint8)
        labels[90:110, 130 + index : 150 + index] = 3
        write_labels(tmp_path / f"Annotations/v/{5 * index}.png", labels)
        Image.fromarray(labels * 80).save(tmp_path / f"JPEGImages/v/{5 * index}.png")
    videos = find_training_videos(tmp_path)
    maker = ClipMaker(config(videos=["."], frames=10, augment=False), [], videos)
    clip = maker.make(np.random.default_rng(0), 160)
    np.testing.assert_array_equal(clip.frames[..., 0] == 240, clip.masks == 255)
    assert list(np.diff([np.nonzero(mask)[1].min() for mask in clip.masks])) == [1] * 9
