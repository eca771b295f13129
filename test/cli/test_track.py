import json

import numpy as np
import pytest
from PIL import Image

from bmvos_ros.cli.main import main
from bmvos_ros.media.demo_scene import FRAMES, DemoScene
from bmvos_ros.media.footage import open_footage
from bmvos_ros.media.pictures import read_mask, write_labels
from bmvos_ros.training.scoring import region_similarity

TRACK = ["track", "frames", "--mask", "mask.png", "--out", "out", "--device", "cpu"]


@pytest.fixture
def job(tmp_path, scene, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "frames").mkdir()
    for index, (frame, _) in enumerate(scene[:6]):
        Image.fromarray(frame).save(f"frames/f{index}.png")
    (tmp_path / "frames/stray.bag").touch()
    write_labels(tmp_path / "mask.png", np.array([0, 1, 7], np.uint8)[scene[0][1]])
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_folder_gives_the_same_results_as_python(job, scene, tracker):
    assert main([*TRACK, "--name", "mug", "--name", "bäll"]) == 0
    records = [json.loads(line) for line in (job / "out/tracks.jsonl").read_text().splitlines()]
    given = read_mask(job / "mask.png")
    np.testing.assert_array_equal(read_mask(job / "out/masks/f0.png"), given)
    assert [(item["id"], item["name"]) for item in records[0]["objects"]] == [
        (1, "mug"),
        (7, "bäll"),
    ]
    tracker.add(scene[0][0], given)
    for index, (frame, _) in enumerate(scene[1:6], 1):
        result = tracker.step(frame)
        np.testing.assert_array_equal(read_mask(job / f"out/masks/f{index}.png"), result.labels)
        assert records[index]["objects"][1]["centroid"] == list(result.objects[1].centroid)
    assert len(records) == len(list(open_footage(job / "out/overlay.mp4").frames)) == 6


def test_a_videos_masks_are_numbered(job):
    assert main(TRACK) == 0
    assert main(["track", "out/overlay.mp4", "--mask", "mask.png", "--out", "again"]) == 0
    assert sorted(p.name for p in job.glob("again/masks/*")) == [f"0000{i}.png" for i in range(6)]


def test_results_are_replaced_only_when_asked_and_only_by_a_whole_run(job):
    assert main(TRACK) == 0
    (job / "out/notes.txt").write_text("mine")
    before = contents(job / "out")
    assert main(TRACK) == 2
    assert main([*TRACK, "--overwrite", "--mask", "out/masks/f0.png"]) == 2
    (job / "frames/f4.png").write_bytes(b"broken")
    assert main([*TRACK, "--overwrite"]) == 2
    assert contents(job / "out") == before
    (job / "frames/f4.png").unlink()
    assert main([*TRACK, "--overwrite"]) == 0
    assert contents(job / "out").keys() == before.keys() - {job / "out/masks/f4.png"}


def test_someone_elses_masks_folder_is_never_replaced(job):
    (job / "out/masks").mkdir(parents=True)
    (job / "out/masks/drawn.png").write_text("mine")
    assert main([*TRACK, "--overwrite"]) == 2
    assert (job / "out/masks/drawn.png").read_text() == "mine"


def test_frames_before_an_unreadable_one_are_kept(job, capsys):
    broken = job / "frames/f3.png"
    broken.write_bytes(broken.read_bytes()[:2000])
    assert main(TRACK) == 2
    assert "f3.png" in capsys.readouterr().err
    assert len(list(job.glob("out/masks/*"))) == 3
    assert len(list(open_footage(job / "out/overlay.mp4").frames)) == 3


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("nowhere", [], "nowhere does not exist"),
        ("text.mp4", [], "cannot read text.mp4"),
        ("frames", ["--mask", "nowhere.png"], "nowhere.png does not exist"),
        ("frames", ["--mask", "text.mp4"], "not a picture"),
        ("frames", ["--mask", "empty.png"], "is empty"),
        ("frames", ["--mask", "small.png"], "10x20 but the frame is 426x240"),
        ("frames", ["--weights", "text.mp4"], "not a bmvos_ros weights file"),
        ("frames", ["--weights", "nowhere.safetensors"], "does not exist"),
        ("frames", ["--out", "text.mp4"], "not a folder"),
    ],
)
def test_bad_input_gets_one_line(job, capfd, source, options, message):
    (job / "text.mp4").write_text("not a video")
    Image.new("L", (426, 240)).save("empty.png")
    Image.new("L", (10, 20), 255).save("small.png")
    assert main(["track", source, *TRACK[2:], *options]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert message in line
    assert not contents(job / "out")


def test_the_demo_tracks_its_scene(tmp_path):
    assert main(["demo", "--out", str(tmp_path)]) == 0
    assert open_footage(tmp_path / "overlay.mp4").count == FRAMES
    scene = DemoScene()
    for index in 20, 75, FRAMES - 1:
        labels, truth = read_mask(tmp_path / f"masks/{index:05d}.png"), scene.render(index)[1]
        assert min(region_similarity(labels == i, truth == i) for i in (1, 2)) > 0.85


def objects_by_frame(job):
    return [
        json.loads(line)["objects"] for line in (job / "out/tracks.jsonl").read_text().splitlines()
    ]


def test_a_box_with_keypoints(job, scene):
    (job / "points.json").write_text('{"logo": [82, 135]}')
    flags = ["--box", "55", "95", "140", "180", "--keypoints", "points.json", "--name", "mug"]
    assert main(["track", "frames", "--out", "out", *flags]) == 0
    assert region_similarity(read_mask(job / "out/masks/f5.png") > 0, scene[5][1] == 1) > 0.9
    (first,), *_, (last,) = objects_by_frame(job)
    assert first["keypoints"][0] == pytest.approx(
        {"name": "logo", "x": 82, "y": 135, "confidence": 1, "visible": True, "position": None}
    )
    moved = np.subtract(last["centroid"], first["centroid"])
    assert last["keypoints"][0]["x"] == pytest.approx(82 + moved[0], abs=2)


def test_a_cut_out_photo_is_waited_for(job, scene):
    frame, labels = DemoScene().render(20)
    Image.fromarray(np.dstack([frame, 255 * np.uint8(labels == 1)])).resize((2562, 1440)).save(
        "mug.png"
    )
    centre = np.argwhere(labels == 1).mean(0)[::-1] * 3
    (job / "points.json").write_text(json.dumps([centre.tolist()]))
    for index in 0, 1:
        Image.fromarray(scene[0][0][:, 160:].repeat(2, 1)[:, :426]).save(f"frames/f{index}.png")
    assert (
        main(
            ["track", "frames", "--out", "out", "--photo", "mug.png", "--keypoints", "points.json"]
        )
        == 0
    )
    found = [item for (item,) in objects_by_frame(job)]
    assert [item["state"] for item in found] == ["LOST"] * 2 + ["TRACKING"] * 4
    assert region_similarity(read_mask(job / "out/masks/f2.png") > 0, scene[2][1] == 1) > 0.9
    (point,) = found[-1]["keypoints"]
    assert (point["x"], point["y"]) == pytest.approx(found[-1]["centroid"], abs=6)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--click 500 9", "outside the 426x240"),
        ("--box 9 9 9 20", "empty"),
        ("--photo frames/stray.bag", "not a picture"),
        ("--photo-mask mask.png", "needs --photo"),
        ("--mask mask.png --click 9 9", "not both"),
        ("--click 9 9 --photo frames/f0.png", "only for --keypoints"),
        ("--click 9 9 --name a --name b", "one object"),
    ],
)
def test_bad_pointing_writes_nothing(job, capsys, flags, cause):
    assert main(["track", "frames", "--out", "out", *flags.split()]) == 2
    assert cause in capsys.readouterr().err
    assert not [*job.glob("out/*")]
