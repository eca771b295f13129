import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import read_picture

MATCH = ["match", "a.png", "b.png", "--keypoints", "points.json"]
BOXES = ["--source-box", "55", "95", "140", "180", "--target-box", "572", "190", "742", "360"]
POINTS = np.array([[84, 105], [136, 135], [84, 170]])
MIRRORED = POINTS * (-2, 2) + (850.5, 0.5)


@pytest.fixture(autouse=True)
def job(tmp_path, scene, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.fromarray(scene[0][0]).save("a.png")
    Image.fromarray(scene[0][0][:, ::-1]).resize((852, 480)).save("b.png")
    Path("points.json").write_text(json.dumps(POINTS.tolist()))


def printed(capsys, *arguments):
    assert main([*arguments]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("region", [[], BOXES], ids=["detected", "given"])
def test_points_are_found_on_a_mirrored_and_enlarged_copy(capsys, region):
    found = printed(capsys, *MATCH, *region, "--out", "new/both.jpg")
    assert [list(point) for point in found] == [["x", "y", "confidence", "visible"]] * 3
    assert np.abs([(point["x"], point["y"]) for point in found] - MIRRORED).max() < 17
    assert all(point["visible"] for point in found)
    assert read_picture(Path("new/both.jpg")).shape == (480, 426 + 852, 3)


def test_a_turned_photo_and_named_points_in_utf16_give_the_same(capsys):
    plain, exif = printed(capsys, *MATCH, *BOXES), Image.Exif()
    exif[0x0112] = 6
    Image.open("a.png").transpose(Image.Transpose.ROTATE_90).save("a.png", exif=exif)
    names = "Rand ü", "$(handle)", "../foot"
    Path("points.json").write_text(
        json.dumps(dict(zip(names, POINTS.tolist(), strict=True))), "utf-16"
    )
    assert printed(capsys, *MATCH, *BOXES) == [
        p | {"name": n} for p, n in zip(plain, names, strict=True)
    ]


def test_on_something_else_there_is_only_a_guess(capsys):
    found = printed(capsys, *MATCH, *BOXES[:5], "--target-box", "100", "20", "400", "170")
    assert [(point["visible"], 0 <= point["x"] < 852) for point in found[:2]] == [(False, True)] * 2
    assert np.mean([point["confidence"] for point in found]) < 0.5


@pytest.mark.parametrize(
    ("file", "content", "flags", "cause"),
    [
        ("points.json", "[[5, 240.5]]", [], "outside the 426x240"),
        ("points.json", "[]", [], "no keypoints"),
        ("points.json", '{"a": [1, 2], "a": [3, 4]}', [], "used twice"),
        ("points.json", '[["1", "2"]]', [], "two numbers"),
        ("points.json", "[" * 9999, [], "not a JSON file"),
        ("b.png", "text", [], "cannot read b.png"),
        ("old.png", "text", ["--out", "old.png"], "--overwrite"),
        ("old.png", "text", ["--out", "a.png", "--overwrite"], "would be overwritten"),
        ("old.png", "text", ["--target-box", "9", "9", "5", "20"], "inverted"),
        ("w.safetensors", "text", ["--weights", "w.safetensors"], "damaged"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_one_line(capsys, file, content, flags, cause):
    Path(file).write_text(content)
    assert main([*MATCH, *flags]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n"), Path(file).read_text()) == ("", 1, content)
    assert cause in error


def test_pck_counts_shared_points_against_each_tolerance(capsys):
    off = MIRRORED + np.array([[0, 0], [0, 45], [0, 0]])  # Within a tenth of the picture only.
    rows = [
        {
            "image": "a.png",
            "box_xywh": [55, 95, 85, 85],
            "keypoints": [*POINTS.tolist(), [90, 135]],
        },
        {"image": "b.png", "box_xywh": [572, 190, 170, 170], "keypoints": [*off.tolist(), None]},
        {"image": "missing.png", "split": "train", "keypoints": []},
    ]
    Path("keypoints.jsonl").write_text(
        "\n".join(json.dumps(row | {"category": "mug"}) for row in rows)
    )
    scores = printed(capsys, "evaluate", ".", "--json")
    assert (round(scores["PCK-box"]), scores["PCK-image"], [*scores["categories"]]) == (
        67,
        100,
        ["mug"],
    )
