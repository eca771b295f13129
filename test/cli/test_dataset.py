"""From a bag to fine-tuned weights, as docs/recipes.md does it."""

import json
from pathlib import Path

import numpy as np
import pytest
import yaml
from recordings import header, image, stamp_at, write_bag

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import read_mask, read_picture, write_labels
from bmvos_ros.training.scoring import region_similarity

LABEL = ["track", "run.1", "--mask", "mask.png", "--dataset", "mine", "--device", "cpu"]


@pytest.fixture
def bag(tmp_path, scene, monkeypatch):
    """Eight frames, the sixth of them dark."""
    monkeypatch.chdir(tmp_path)
    frames = [frame * np.uint8(index != 5) for index, (frame, _) in enumerate(scene[:8])]
    events = [
        ("/image", stamp_at(i), image("rgb8", f, header=header(i))) for i, f in enumerate(frames)
    ]
    write_bag(Path("run.1"), events)
    write_labels(Path("mask.png"), scene[0][1])


@pytest.mark.usefixtures("bag")
def test_a_bag_is_labelled_and_learned_from(scene, capsys):
    assert main(["snapshot", "run.1", "frame.png"]) == 0
    np.testing.assert_array_equal(read_picture(Path("frame.png")), scene[0][0])
    assert main(LABEL) == 0
    assert len([*Path("mine/JPEGImages/run.1").iterdir()]) == 8
    labelled = sorted(Path("mine/Annotations/run.1").iterdir())
    assert [int(path.stem) for path in labelled] == [0, 1, 2, 3, 4, 6, 7]
    assert region_similarity(read_mask(labelled[-1]) == 1, scene[7][1] == 1) > 0.85

    config = yaml.safe_load((Path(__file__).parents[2] / "config/fine_tune.yaml").read_text())
    Path("short.yaml").write_text(yaml.safe_dump(config | {"steps": 2, "batches": [[128, 1]]}))
    train = ["train", "short.yaml", "--data", "mine", "--out", "tuned", "--device", "cpu"]
    assert main(train) == 0
    capsys.readouterr()
    scoring = ["evaluate", "mine", "--json", "--weights=tuned/fast.safetensors", "--engine=torch"]
    assert main(scoring) == 0
    assert json.loads(capsys.readouterr().out)["J"] > 85

    checkpoint = Path("tuned/checkpoint.pt")
    checkpoint.write_bytes(checkpoint.read_bytes()[:9999])
    assert main(train) == 2
    assert "checkpoint.pt is damaged" in capsys.readouterr().err


@pytest.mark.usefixtures("bag")
def test_corrected_labels_and_other_videos_are_kept():
    corrected, other = (Path("mine/Annotations", name, "99.png") for name in ("run.1", "other"))
    for path in corrected, other:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    assert main(LABEL) == 2
    assert corrected.read_text() == "mine"
    assert main([*LABEL, "--overwrite"]) == 0
    assert (corrected.exists(), other.read_text()) == (False, "mine")
    assert main(["track", "mine/JPEGImages/run.1", *LABEL[2:], "--overwrite"]) == 2


@pytest.mark.usefixtures("bag")
@pytest.mark.parametrize(("picture", "cause"), [("mask.png", "--overwrite"), ("a.txt", "name")])
def test_a_snapshot_is_refused(capsys, picture, cause):
    assert main(["snapshot", "run.1", picture]) == 2
    assert cause in capsys.readouterr().err
