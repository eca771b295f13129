import io
import json
import pickle
import shutil
import tarfile
from pathlib import Path

import pytest
import safetensors.torch
import torch
from recordings import header, image, stamp_at, write_bag
from torch.jit._trace import trace

from bmvos_ros.network.catalogue import find_weights
from bmvos_ros.tracking import InputError, Tracker

SHIPPED = find_weights("fast", None, {}).path


@pytest.mark.parametrize("storage", ["mcap", "sqlite3", "ros1"])
def test_a_truncated_bag_is_named_with_its_repair(job, scene, storage):
    frames = [image("rgb8", frame, header=header(i)) for i, (frame, _) in enumerate(scene[:8])]
    bag = Path("cut.bag" if storage == "ros1" else "cut")
    write_bag(bag, [("/image", stamp_at(i), frame) for i, frame in enumerate(frames)], storage)
    (data,) = [bag] if bag.is_file() else bag.glob("cut*")
    data.write_bytes(data.read_bytes()[: data.stat().st_size * 2 // 3])
    job.leave_results()
    line = job.refusal(f"track {bag} --mask mask.png --out out --overwrite --bag new")
    assert f"cannot read the bag {bag}" in line
    assert "reindex" in line


def test_truncated_weights_are_named(job):
    Path("cut.safetensors").write_bytes(SHIPPED.read_bytes()[:-1])
    job.leave_results()
    line = job.refusal(f"{job.track} --overwrite --weights cut.safetensors")
    assert "cut.safetensors is damaged" in line


def test_a_pickle_that_is_no_checkpoint_is_named(job):
    Path("list.pth").write_bytes(pickle.dumps([1, 2, 3]))
    job.leave_results()
    line = job.refusal(f"{job.track} --overwrite --weights list.pth")
    assert "list.pth does not hold weights" in line


def as_tar(path):
    with tarfile.open(path, "w") as archive:
        archive.addfile(tarfile.TarInfo("pickle"), io.BytesIO())


def as_script(path):
    trace(torch.nn.ReLU(), torch.zeros(1)).save(str(path))


@pytest.mark.parametrize("write", [as_tar, as_script])
def test_formats_that_run_code_in_an_older_torch_never_reach_it(tmp_path, monkeypatch, write):
    loads = []
    write(tmp_path / "trap.pth")
    monkeypatch.setattr(torch, "load", lambda *arguments, **_: loads.append(arguments))
    with pytest.raises(InputError, match="does not hold weights"):
        Tracker(weights=tmp_path / "trap.pth", engine="torch")
    assert not loads


@pytest.mark.parametrize(
    "settings",
    [{"prototypes": 9.5}, {"top_k": 1.5}, {"close_up": 256.0}, {"calibration": [1, "x"]}],
)
def test_impossible_settings_in_a_weights_file_are_named(tmp_path, settings):
    metadata = {"format_version": "2", "architecture": "fast", "settings": json.dumps(settings)}
    safetensors.torch.save_file({"x": torch.zeros(1)}, tmp_path / "odd.safetensors", metadata)
    with pytest.raises(InputError, match=next(iter(settings))):
        Tracker(weights=tmp_path / "odd.safetensors")


def test_a_cache_with_a_hole_in_it_is_rebuilt(job, engine_cache, tmp_path_factory, monkeypatch):
    assert job.run(job.track) == (0, [])
    expected = job.contents("out/masks/*")
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("XDG_CACHE_HOME", str(home))
    shutil.copytree(engine_cache, home / engine_cache.name)
    for path in home.rglob("*"):
        if path.is_file() and path.stat().st_size > 10**6:
            with path.open("r+b") as file:  # As a power cut leaves it: the right length.
                file.seek(500_000)
                file.write(bytes(400_000))
    assert job.run(f"{job.track} --overwrite") == (0, [])
    assert job.contents("out/masks/*") == expected
