"""From a bag to fine-tuned weights, as docs/recipes.md does it."""

from pathlib import Path

import numpy as np
import pytest
import yaml
from manual import ROOT, commands
from recordings import header, image, stamp_at, write_bag

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import read_mask, read_picture, write_labels
from bmvos_ros.training.scoring import region_similarity

LABEL = ["track", "run1", "--mask", "mask.png", "--dataset", "mine", "--device", "cpu"]


@pytest.fixture
def bag(tmp_path, scene, monkeypatch):
    """Eight frames, the sixth of them dark."""
    monkeypatch.chdir(tmp_path)
    frames = [frame * np.uint8(index != 5) for index, (frame, _) in enumerate(scene[:8])]
    events = [
        ("/image", stamp_at(i), image("rgb8", f, header=header(i))) for i, f in enumerate(frames)
    ]
    write_bag(Path("run1"), events)
    write_labels(Path("mask.png"), scene[0][1])


@pytest.mark.usefixtures("bag")
def test_the_recipe_labels_a_bag_and_learns_from_it(scene, capsys):
    config = yaml.safe_load((ROOT / "config/fine_tune.yaml").read_text())
    Path("config").mkdir()
    short = config | {"steps": 2, "batches": [[128, 1]]}
    Path("config/fine_tune.yaml").write_text(yaml.safe_dump(short))
    snapshot, label, train, use = commands("docs/recipes.md", "bmvos", "Fine-tune on a bag")
    unconverted = "--engine=torch"  # Converting takes longer than these few frames.
    for words in snapshot, [*label, unconverted], train, [*use, unconverted]:
        assert main(words) == 0
    np.testing.assert_array_equal(read_picture(Path("frame.png")), scene[0][0])
    assert len([*Path("mine/JPEGImages/run1").iterdir()]) == 8
    labelled = sorted(Path("mine/Annotations/run1").iterdir())
    assert [int(path.stem) for path in labelled] == [0, 1, 2, 3, 4, 6, 7]
    for path in labelled[-1], Path("after/masks/00007.png"):
        assert region_similarity(read_mask(path) == 1, scene[7][1] == 1) > 0.85

    checkpoint = Path("tuned/checkpoint.pt")
    checkpoint.write_bytes(checkpoint.read_bytes()[:9999])
    assert main(train) == 2
    assert "checkpoint.pt is damaged" in capsys.readouterr().err


@pytest.mark.usefixtures("bag")
def test_corrected_labels_and_other_videos_are_kept():
    corrected, other = (Path("mine/Annotations", name, "99.png") for name in ("run1", "other"))
    for path in corrected, other:
        path.parent.mkdir(parents=True)
        path.write_text("mine")
    assert main(LABEL) == 2
    assert corrected.read_text() == "mine"
    assert main([*LABEL, "--overwrite"]) == 0
    assert (corrected.exists(), other.read_text()) == (False, "mine")
    assert main(["track", "mine/JPEGImages/run1", *LABEL[2:], "--overwrite"]) == 2


@pytest.mark.usefixtures("bag")
@pytest.mark.parametrize(("picture", "cause"), [("mask.png", "--overwrite"), ("a.txt", "name")])
def test_a_snapshot_is_refused(capsys, picture, cause):
    assert main(["snapshot", "run1", picture]) == 2
    assert cause in capsys.readouterr().err
