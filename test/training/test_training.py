import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import safetensors.torch
import torch
import yaml
from PIL import Image

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import write_labels
from bmvos_ros.network.catalogue import find_weights
from bmvos_ros.tracking import Tracker
from bmvos_ros.training import loop
from bmvos_ros.training.config import (
    LabellingConfig,
    TrainingConfig,
    read_config,
    read_training_config,
)
from bmvos_ros.training.loss import ClipLoss
from bmvos_ros.training.scoring import region_similarity

CONFIGS = Path(__file__).parents[2] / "config"
COMMAND = ["train", "config.yaml", "--data", "data", "--out", "run", "--device", "cpu"]


@pytest.fixture
def configure(tmp_path, scene, monkeypatch):
    """Makes ./data, both a DAVIS layout and the parent of `stills`, and a shortened config."""
    for folder in "stills", "JPEGImages/table", "Annotations/table":
        (tmp_path / "data" / folder).mkdir(parents=True)
    for index, (frame, labels) in enumerate(scene[::6]):
        for pictures, masks in ("stills", "stills"), ("JPEGImages/table", "Annotations/table"):
            Image.fromarray(frame[90:220]).save(tmp_path / f"data/{pictures}/{index}.jpg")
            write_labels(tmp_path / f"data/{masks}/{index}.png", labels[90:220])
    monkeypatch.chdir(tmp_path)

    def write(name, **changes):
        config = yaml.safe_load((CONFIGS / f"{name}.yaml").read_text())
        config |= {"videos": ["."], "batches": [[96, 2]], "steps": 2}
        config |= {"stills": ["stills"]} if "stills" in config else {}
        Path("config.yaml").write_text(yaml.dump(config | changes))

    yield write
    torch.set_flush_denormal(False)


def losses():
    return [json.loads(line) for line in Path("run/losses.jsonl").read_text().splitlines()]


def overlap(weights, scene):
    tracker = Tracker(weights=weights, engine="torch")
    tracker.add(*scene[0])
    return region_similarity(tracker.step(scene[1][0]).labels == 1, scene[1][1] == 1)


def test_training_from_scratch_learns_and_resumes(configure, monkeypatch):
    scratch = dict.fromkeys(["start_from", "average_with", "teacher"])
    configure("train_fast", **scratch, steps=60, head_learning_rate=0.004, reuse=2)
    monkeypatch.setattr(loop, "_SAVE_EVERY", 20)
    real_forward, calls = ClipLoss.forward, []

    def interrupted_once(*arguments):
        calls.append(None)
        if len(calls) == 25:
            raise KeyboardInterrupt
        return real_forward(*arguments)

    monkeypatch.setattr(ClipLoss, "forward", interrupted_once)
    assert [main(COMMAND), main(COMMAND)] == [130, 0]
    assert len(calls) == 65
    log = losses()
    assert [entry["step"] for entry in log] == [20, 40, 60]
    assert log[-1]["mask"] < log[0]["mask"]
    assert log[-1]["keys"] < log[0]["keys"]
    assert Image.open("run/losses.png").width > 100
    assert main([*COMMAND[:5], "data"]) == 2  # A folder that holds something else.


def test_fine_tuning_changes_the_weights_and_still_tracks(configure, scene):
    configure("fine_tune", steps=10)
    assert main(COMMAND) == 0
    shipped = safetensors.torch.load_file(find_weights("fast", None, {}).path)
    tuned = safetensors.torch.load_file("run/fast.safetensors")
    changed = {name.partition(".")[0] for name in shipped if not shipped[name].equal(tuned[name])}
    assert "head" in changed
    assert "encoder" not in changed
    assert overlap("run/fast.safetensors", scene) > 0.8

    configure("fine_tune", steps=10, settings={"find_confidence": 0.99})
    assert main(COMMAND) == 0
    assert find_weights(None, "run/fast.safetensors", {}).settings["find_confidence"] == 0.99


def test_a_run_is_averaged_with_a_relative_before_and_after(configure):
    path = find_weights("fast", None, {}).path
    shipped = safetensors.torch.load_file(path)
    with safetensors.safe_open(path, "pt") as file:
        zeros = {name: 0 * tensor for name, tensor in shipped.items()}
        safetensors.torch.save_file(zeros, "data/zeros.safetensors", file.metadata())
    configure("fine_tune", average_with="zeros.safetensors", head_learning_rate=0, steps=1)
    assert [main(COMMAND), main(COMMAND)] == [0, 0]
    result = safetensors.torch.load_file("run/fast.safetensors")
    for name, share in ("key.weight", 0.25), ("presence.odds.weight", 1):
        torch.testing.assert_close(result[name], share * shipped[name])


def test_accurate_starts_from_fast_and_stores_no_public_encoder(configure, scene):
    configure("train_accurate", start_from="fast", teacher=None, new_parts=[])
    assert main(COMMAND) == 0
    assert Path("run/accurate.safetensors").stat().st_size < 6e6
    assert overlap("run/accurate.safetensors", scene) > 0.8


def test_the_papers_recipe_reads_only_the_training_split(configure, scene):
    recipe = read_config(CONFIGS / "train_paper_recipe.yaml", TrainingConfig)
    assert (recipe.frames, recipe.batches, recipe.head_learning_rate) == (10, [(384, 8)], 1e-4)
    Path("data/ImageSets/2017").mkdir(parents=True)
    Path("data/ImageSets/2017/train.txt").write_text("table\n")
    Path("data/ImageSets/2017/val.txt").write_text("missing\n")
    configure("train_paper_recipe", batches=[[64, 1]])
    assert main(COMMAND) == 0
    assert list(losses()[0]) == ["step", "mask"]
    assert overlap("run/paper.safetensors", scene) > 0.3


def test_two_processes_under_torchrun_average_their_gradients(configure):
    configure("fine_tune", steps=3, precision="fp32")
    script = (
        "import os, sys\n"
        "from bmvos_ros.cli.main import main\n"
        "from bmvos_ros.training import loop\n"
        "if __name__ == '__main__':\n"  # From Python 3.14, a loader's workers import this file.
        "    networks, build = [], loop.build_optimiser\n"
        "    loop.build_optimiser = lambda n, c: networks.append(n) or build(n, c)\n"
        "    status = main(sys.argv[1:])\n"
        "    loop.save_network(networks[0], loop.Path(os.environ['RANK']))\n"
        "    sys.exit(status)\n"
    )
    Path("spy.py").write_text(script)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    loopback = ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    subprocess.run([*torchrun, *loopback, "spy.py", *COMMAND], check=True, timeout=240)
    together, first, second = map(safetensors.torch.load_file, ["run/fast.safetensors", "0", "1"])
    torch.testing.assert_close(first, second, rtol=0, atol=0)
    torch.testing.assert_close(first, together, rtol=0, atol=0)
    shutil.rmtree("run")
    assert main(COMMAND) == 0
    alone = safetensors.torch.load_file("run/fast.safetensors")
    assert not alone["head.to_s8.weight"].equal(together["head.to_s8.weight"])


def test_every_shipped_config_is_valid():
    for path in CONFIGS.glob("label_*.yaml"):
        assert read_config(path, LabellingConfig).videos
    for path in *CONFIGS.glob("train_*.yaml"), CONFIGS / "ablation.yaml":
        assert read_training_config(path).steps


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"steps": 2.5}, "steps"),
        ({"stepz": 3}, "stepz"),
        ({"videos": []}, "at least one folder"),
        ({"videos": ["stills"]}, "JPEGImages"),
        ({"history": 1}, "another history"),
        ({"model": "paper"}, "cannot start from fast"),
        ({"start_from": "nowhere.safetensors"}, "does not exist"),
        ({"start_from": None, "average_with": "fast"}, "needs start_from"),
        ({"average_with": "accurate"}, "too unlike"),
        ({"new_parts": ["hed"]}, "hed"),
        ({"settings": {"reech": 3}}, "reech"),
    ],
)
def test_a_bad_config_gets_one_line_and_leaves_the_folder_usable(
    configure, capsys, changes, message
):
    configure("fine_tune", **changes)
    assert main(COMMAND) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    configure("fine_tune", steps=1)
    assert main(COMMAND) == 0


def test_a_damaged_frame_is_named(configure, capsys):
    configure("fine_tune")
    for path in Path("data/JPEGImages/table").iterdir():
        path.write_bytes(b"no picture")
    assert main(COMMAND) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert "not a picture" in line
