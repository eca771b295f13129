import json

import numpy as np
import pytest
from PIL import Image

from bmvos_ros.benchmark.cases import Case, Measurement, all_cases
from bmvos_ros.benchmark.clips import clips_for, write_demo
from bmvos_ros.benchmark.report import Row
from bmvos_ros.cli.main import main
from bmvos_ros.media.masks import present_ids

SLEEPER = """
import time
def follow(frames, labels):
    assert labels.max() == 1, "one object is all it can do"
    for frame in frames:
        assert frame.shape == (480, 854, 3)
        time.sleep(0.05)
        yield labels
"""


def test_cases_are_timed_side_by_side(tmp_path, capsys):
    (rival := tmp_path / "rival.py").write_text(SLEEPER)
    names = ["python fast 320x240", "python rival", "video fast 320x240"]
    options = ["--frames=4", "--device=cpu", f"--rival={rival}", f"--out={tmp_path}"]
    assert main(["benchmark", *options, "--only", *names, "python rival 3 parts"]) == 2
    table, complaint = capsys.readouterr()
    assert complaint == "bmvos: these cases failed: python rival 3 parts\n"
    assert "one object is all it can do" in table
    rows = {row["name"]: row for row in json.loads((tmp_path / "benchmark.json").read_text())}
    assert [rows[name]["frames"] for name in names] == [3, 3, 17]
    assert all(f"| {name} |" in table and rows[name]["peak_mb"] > 20 for name in names)
    ours, sleeper = rows[names[0]], rows[names[1]]
    assert ours["score"] > 80
    assert sleeper["score"] is None
    assert sleeper["median_ms"] >= 50
    assert Image.open(tmp_path / "speed-accuracy.png").width > 500
    assert main(["benchmark", *options]) == 2
    assert "--overwrite" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--only", "python slow"], "no case is called"),
        (["--frames=1"], "--frames must be"),
        (["--videos", "cows"], "needs the folder"),
        (["--rival=absent.py"], "does not exist"),
        (["absent"], "JPEGImages"),
    ],
)
def test_bad_options_are_named(capsys, words, cause):
    assert main(["benchmark", *words]) == 2
    assert cause in capsys.readouterr().err


def test_each_case_has_its_own_name_size_and_objects(tmp_path):
    videos, cases = [write_demo(tmp_path, 2)], all_cases()
    assert len({case.name for case in cases}) == len(cases)
    for case in cases:
        (clip,) = clips_for(case, videos)
        labels = clip.first_labels()
        assert present_ids(labels) == list(range(1, case.objects + 1))
        assert [frame.shape for frame in clip.frames()] == 2 * [(*case.size[::-1], 3)]
        red = next(clip.frames())[labels > 0].mean(0)
        assert red[0] > 1.5 * red[1]


def test_a_ratio_compares_each_clip_with_its_own_reference():
    clips = [Measurement([2 * speed] * 3) for speed in (1, 1, 5)]
    row = Row.of(Case(), clips, [Measurement([speed, speed, 99]) for speed in (1, 1, 5)])
    assert (row.over_fast, row.median_ms, row.frames) == (2, 2000, 9)
    assert np.isclose(row.p99_ms, 10_000)
