import json
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import transformers
import yaml
from PIL import Image

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.tracking import Tracker
from bmvos_ros.training import loop
from bmvos_ros.training.layers import Canvas, Layer, Pose
from bmvos_ros.training.photos import Photo, read_stills

SHIPPED_CONFIG = Path(__file__).parents[2] / "config/train_fast.yaml"


@pytest.fixture
def stills(tmp_path, scene):
    (tmp_path / "stills").mkdir()
    for index, (frame, labels) in enumerate(scene[::6]):
        Image.fromarray(frame[90:220]).save(tmp_path / f"stills/{index}.jpg")
        write_labels(tmp_path / f"stills/{index}.png", labels[90:220])
    return tmp_path / "stills"


@pytest.fixture
def no_downloads(monkeypatch):
    config = transformers.Dinov2Config(hidden_size=384, num_attention_heads=6, num_hidden_layers=1)
    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda name, pretrained: create(name))
    monkeypatch.setattr(
        transformers.AutoModel, "from_pretrained", lambda _: transformers.Dinov2Model(config)
    )


def test_every_tenth_still_is_left_out(stills):
    (stills / "9.jpg").write_bytes(b"unreadable, but never read")
    assert len(read_stills(stills)) == 9


def test_pixels_mask_and_teacher_keys_move_together():
    image = np.zeros((128, 160, 3), np.uint8)
    image[32:96, 16:80] = 255
    photo = Photo(image, image[..., 0] // 255, image[8::16, 8::16] / np.float32(255))
    pose = Pose(np.array([70, 50]), np.array([0.2, 0.5, 0.1, 0]), np.ones((5, 5, 2)), mirrored=True)
    canvas = Canvas(128, 3)
    canvas.draw(Layer(photo, np.array([48, 64]), target=image[..., 0].copy()), pose)
    np.testing.assert_allclose(canvas.image[..., 0], canvas.mask, atol=2)
    assert np.argwhere(canvas.mask > 127).mean(0) == pytest.approx((49, 69), abs=2)
    cells = np.indices((8, 8)).reshape(2, -1).T * 16 + 7.5
    key_centre = np.average(cells, 0, canvas.keys[..., 0].ravel())
    assert key_centre == pytest.approx(np.argwhere(canvas.mask > 127).mean(0), abs=2)


@pytest.mark.usefixtures("no_downloads")
def test_training_learns_resumes_and_writes_usable_weights(stills, tmp_path, scene, monkeypatch):
    config = yaml.safe_load(SHIPPED_CONFIG.read_text())
    config |= {"stills": ["stills"], "backgrounds": [], "steps": 45, "batches": [[96, 2]]}
    (tmp_path / "config.yaml").write_text(yaml.dump(config))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(loop, "_SAVE_EVERY", 15)
    monkeypatch.setattr(loop, "_WARM_UP_STEPS", 3)
    command = ["train", "config.yaml", "--data", ".", "--out", "run", "--device", "cpu"]
    real_losses, calls = loop.clip_losses, []

    def interrupted_once(*arguments):
        calls.append(None)
        if len(calls) == 20:
            raise KeyboardInterrupt
        return real_losses(*arguments)

    monkeypatch.setattr(loop, "clip_losses", interrupted_once)
    assert [main(command), main(command)] == [130, 0]
    torch.set_flush_denormal(False)

    log = [json.loads(line) for line in Path("run/losses.jsonl").read_text().splitlines()]
    assert [entry["step"] for entry in log] == [15, 30, 45]
    assert log[-1]["mask"] < log[0]["mask"]
    assert log[-1]["keys"] < log[0]["keys"]
    tracker = Tracker(weights="run/fast.safetensors", engine="torch")
    tracker.add(*scene[0])
    assert len(tracker.step(scene[1][0]).objects) == 2
    assert main([*command[:5], "stills"]) == 2  # A folder that holds something else.


@pytest.mark.parametrize("change", ["steps: many", "stepz: 3", "steps: 2.5", "stills: a", "[", ""])
def test_a_bad_config_gets_one_line(tmp_path, capsys, change):
    (tmp_path / "bad.yaml").write_text(change and SHIPPED_CONFIG.read_text() + change)
    assert main(["train", str(tmp_path / "bad.yaml"), "--data", ".", "--out", str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "bad.yaml is not a training config" in line
