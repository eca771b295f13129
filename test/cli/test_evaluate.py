import json

import numpy as np
import pytest
from PIL import Image

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import write_labels


def write_video(root, folder, frames, labels):
    for kind in "JPEGImages", "Annotations":
        (root / kind / folder).mkdir(parents=True)
    for index, frame in enumerate(frames):
        Image.fromarray(frame).save(root / "JPEGImages" / folder / f"{index:05d}.jpg", quality=95)
    for index, truth in labels.items():
        write_labels(root / "Annotations" / folder / f"{index:05d}.png", truth)


def write_list(root, name, text):
    (root / "ImageSets" / name).parent.mkdir(parents=True)
    (root / "ImageSets" / name).write_bytes(text.encode())


@pytest.fixture
def evaluate(tmp_path, capsys):
    def run(*options):
        assert main(["evaluate", str(tmp_path), "--json", *options]) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize(
    ("listing", "text"),
    [
        ("2016/val.txt", "\ufeffa\r\n\r\n"),
        ("480p/val.txt", "/JPEGImages/480p/a/00000.jpg /Annotations/480p/a/00000.png \n"),
    ],
)
def test_davis_2016_with_sparse_labels(tmp_path, scene, evaluate, listing, text):
    labels = {index: (scene[index][1] == 1) * np.uint8(255) for index in (0, 3, 6)}
    for name in "a", "unlisted":
        write_video(tmp_path, f"480p/{name}", [frame for frame, _ in scene[:8]], labels)
    write_list(tmp_path, listing, text)
    report = evaluate()
    assert list(report["objects"]) == ["a/1"]
    assert report["J&F"] > 85


def test_davis_2017_skips_the_ends_and_reads_255_as_void(tmp_path, evaluate):
    truth = np.zeros((60, 100), np.uint8)
    truth[10:30, :40], truth[40:, :40], truth[:, 90:] = 1, 2, 255
    half = np.where(truth == 2, 0, truth).astype(np.uint8)
    half[20:30] = 0
    write_video(tmp_path, "480p/a", [truth] * 4, dict.fromkeys(range(4), truth))
    write_list(tmp_path, "2017/val.txt", "a\n")
    (tmp_path / "results/a").mkdir(parents=True)
    for index, labels in enumerate([0 * truth, truth, half, 0 * truth]):
        write_labels(tmp_path / f"results/a/{index:05d}.png", labels)
    report = evaluate("--results", str(tmp_path / "results"))
    assert {name: score["J"] for name, score in report["objects"].items()} == {"a/1": 75, "a/2": 50}
    assert report["J"] == 62.5


def test_youtube_vos_objects_start_where_they_first_appear(tmp_path, scene, evaluate):
    labels = {index: scene[index][1] * (scene[index][1] == 2) for index in range(3)}
    labels |= {index: scene[index][1] for index in range(3, 7)}
    write_video(tmp_path, "a", [frame for frame, _ in scene[:7]], labels)
    scores = evaluate()["objects"]
    assert scores.keys() == {"a/1", "a/2"}
    assert min(score["J"] for score in scores.values()) > 80


def test_withheld_labels_are_not_scored(tmp_path, scene, capsys):
    write_video(tmp_path, "a", [frame for frame, _ in scene[:3]], {0: scene[0][1]})
    index = {"videos": {"a": {"objects": {"1": {"frames": ["00000", "00001"]}}}}}
    (tmp_path / "meta.json").write_text(json.dumps(index))
    assert main(["evaluate", str(tmp_path)]) == 2
    assert "withheld" in capsys.readouterr().err
