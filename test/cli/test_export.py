import re
from pathlib import Path

import cv2
import numpy as np
import pytest

from bmvos_ros.cli.main import main
from bmvos_ros.training.scoring import region_similarity

GUIDE = Path(__file__).parents[2] / "docs/export.md"


def test_the_guides_loop_tracks_with_the_exported_graphs(tmp_path, scene, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command = ["export", "--out=graphs", "--size", "416", "240", "--objects=2"]
    assert main(command) == 0
    assert "agree on" in capsys.readouterr().out
    size, shots = (416, 240), scene[:12]
    truths = [cv2.resize(labels, size, interpolation=cv2.INTER_NEAREST) for _, labels in shots]
    names = {
        "frames": [cv2.resize(frame, size) for frame, _ in shots],
        "masks": np.float32([truths[0] == 1, truths[0] == 2]),
    }
    exec(re.search(r"```py\n(.*?)```", GUIDE.read_text(), re.S)[1], names)
    for label in 1, 2:
        assert region_similarity(names["labels"] == label, truths[-1] == label) > 0.8
    assert names["confidence"].min() > 0.9
    assert main(command) == 2
    assert "--overwrite" in capsys.readouterr().err


def test_graphs_that_disagree_with_torch_are_not_written(tmp_path, capsys, monkeypatch):
    from bmvos_ros.engines import onnx_export

    def export(_network, _frame, _masks, folder):
        (folder / "step.onnx").touch()

    monkeypatch.setattr(onnx_export, "export", export)
    monkeypatch.setattr(onnx_export, "agreement", lambda *_: 0.9)
    assert main(["export", f"--out={tmp_path}"]) == 2
    assert "90.00%" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    "words", [["--size", "854", "480"], ["--size", "16", "16"], ["--objects=0"]]
)
def test_impossible_shapes_are_refused(tmp_path, capsys, words):
    assert main(["export", f"--out={tmp_path}", *words]) == 2
    assert "must be" in capsys.readouterr().err
