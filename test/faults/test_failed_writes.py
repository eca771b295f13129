"""A cap on the size of files stands in for a full disk, which takes privileges to make."""

import json
import time
from pathlib import Path

import pytest
from recordings import header, image, stamp_at, write_bag

from bmvos_ros.cli import result_folder
from bmvos_ros.cli.main import main
from bmvos_ros.media.footage import open_footage
from bmvos_ros.media.pictures import read_mask


def test_a_full_disk_leaves_earlier_results_whole(job):
    job.leave_results()
    assert "too large" in job.refusal(f"{job.track} --overwrite", largest_file=30_000)


def test_a_first_run_that_fills_the_disk_keeps_its_whole_frames(job):
    status, (line,) = job.run(job.track, largest_file=45_000)
    assert status == 2
    assert "too large" in line
    records = [json.loads(line) for line in Path("out/tracks.jsonl").read_text().splitlines()]
    assert 10 < len(records) < 60
    assert all(read_mask(Path(f"out/masks/{record['name']}.png")).any() for record in records)


def test_a_mask_that_fills_the_disk_is_not_left_torn(job):
    assert "too large" in job.refusal(job.track, largest_file=200)


def test_no_record_waits_in_a_buffer_that_a_full_disk_would_lose(job, monkeypatch):
    on_disk, write_labels = [], result_folder.write_labels

    def count_records(path, labels):
        on_disk.append((path.parents[1] / "tracks.jsonl").read_text().count("\n"))
        write_labels(path, labels)

    monkeypatch.setattr(result_folder, "write_labels", count_records)
    assert main(job.track.split()) == 0
    assert on_disk == [*range(60)]


def test_a_bag_that_fills_the_disk_is_not_left_half_written(job):
    assert "too large" in job.refusal("track frames --mask mask.png --bag new", largest_file=99_000)


@pytest.mark.parametrize("storage", ["mcap", "sqlite3"])
def test_a_migration_that_fills_the_disk_leaves_only_the_original(job, scene, storage):
    events = [
        ("/image", stamp_at(i), image("rgb8", f, header=header(i)))
        for i, (f, _) in enumerate(scene[:9])
    ]
    write_bag(Path("old"), events, storage)
    assert "new" in job.refusal("migrate old new", largest_file=200_000)


def test_a_cache_that_fills_the_disk_is_named(job, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    line = job.refusal(job.track, largest_file=200_000, memory="unlimited")
    assert str(tmp_path / "cache") in line
    assert "disk" in line


def test_a_kill_mid_write_leaves_earlier_results_and_the_next_run_tidies_up(job):
    job.leave_results()
    before = job.contents()
    with job.start(f"{job.track} --overwrite") as process:
        while len([*Path("out").glob(".*/masks/*")]) < 3 and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -9
    assert job.contents().items() > before.items()
    assert job.run(f"{job.track} --overwrite") == (0, [])
    assert sorted(path.name for path in Path("out").iterdir()) == [
        "masks",
        "overlay.mp4",
        "tracks.jsonl",
    ]
    assert len([*open_footage(Path("out/overlay.mp4")).frames]) == 60
