import json

import pytest
from PIL import Image

from bmvos_ros.cli.main import main
from bmvos_ros.correspondence import match
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.tracking import InputError, Tracker
from bmvos_ros.training import keypoint_loop, keypoint_views


def test_training_lowers_both_losses_and_writes_a_matcher(tmp_path, scene, monkeypatch):
    for module, name, value in (
        (keypoint_loop, "_LOG_EVERY", 20),
        (keypoint_loop, "_CALIBRATION_PAIRS", 12),
        (keypoint_views, "STILL_CELLS", 100),
        (keypoint_views, "LIVE_CELLS", 64),
    ):
        monkeypatch.setattr(module, name, value)
    (tmp_path / "stills").mkdir()
    for index, (frame, labels) in enumerate(scene[:14]):
        Image.fromarray(frame).save(tmp_path / f"stills/{index}.jpg")
        write_labels(tmp_path / f"stills/{index}.png", labels)
    rows = (
        {"image": f"{i}.jpg", "category": "mug", "keypoints": [[82, 135], None]} for i in range(2)
    )
    (tmp_path / "stills/keypoints.jsonl").write_text("\n".join(map(json.dumps, rows)))
    config = {"model": "correspondence", "keypoints": ["stills"], "stills": ["stills"]}
    config |= {"warped_objects": 12, "steps": 60, "learning_rate": 0.002}
    (tmp_path / "config.yaml").write_text(json.dumps(config))
    places = ["--data", str(tmp_path), "--out", str(tmp_path / "run")]
    assert main(["train", str(tmp_path / "config.yaml"), *places]) == 0

    first, _, last = map(json.loads, (tmp_path / "run/losses.jsonl").read_text().splitlines())
    assert last["contrastive"] < first["contrastive"]
    assert last["comparison"] < first["comparison"]
    weights, frame, box = (
        tmp_path / "run/correspondence.safetensors",
        scene[0][0],
        (55, 95, 140, 180),
    )
    (point,) = match(frame, frame, [(84, 105)], box, box, weights=weights)
    assert (point.x, point.y) == pytest.approx((84, 105), abs=2)
    with pytest.raises(InputError, match="not a tracker"):
        Tracker(weights=weights)
