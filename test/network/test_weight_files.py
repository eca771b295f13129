import json
import pickle

import pytest
import safetensors.torch
import timm
import torch

from bmvos_ros.cli.main import main
from bmvos_ros.network.catalogue import find_weights
from bmvos_ros.network.weight_files import load_network, save_network
from bmvos_ros.tracking import InputError, Tracker

SHIPPED = find_weights("fast", None, {})


def test_shipped_weights_fit_in_five_megabytes():
    assert SHIPPED.path.stat().st_size <= 5_000_000


def test_saving_and_loading_loses_nothing(tmp_path):
    network = load_network(SHIPPED)
    save_network(network, tmp_path / "copy.safetensors")
    copy = load_network(find_weights(None, tmp_path / "copy.safetensors", {}))
    assert copy.settings == network.settings
    torch.testing.assert_close(copy.state_dict(), network.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("engine", ["torch", "auto"])
@pytest.mark.parametrize("name", ["cut.safetensors", "cut.pth"])
def test_a_truncated_file_is_named(tmp_path, name, engine):
    (tmp_path / name).write_bytes(SHIPPED.path.read_bytes()[:100_000])
    with pytest.raises(InputError, match=name):
        Tracker(weights=tmp_path / name, engine=engine)


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "trap.pth").write_bytes(pickle.dumps(Trap(), 2))
    with pytest.raises(InputError, match="does not hold weights"):
        Tracker(weights=tmp_path / "trap.pth", engine="torch")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("likeness", "continuity", "states"),
    [
        (0.72, 0.27, "TRACKING LOST"),
        (2, 0.27, "TRACKING LOST"),
        (0.72, 2, "TRACKING LOST"),
        (2, 2, "LOST LOST"),
    ],
)
def test_format_1_opens_and_its_thresholds_hold(tmp_path, scene, likeness, continuity, states):
    tensors = safetensors.torch.load_file(SHIPPED.path)
    tensors = {n: t for n, t in tensors.items() if not n.startswith(("presence", "head.verdicts"))}
    settings = {"top_k": 4, "history": 3, "prototypes": 96, "reach": 4, "follow_rate": 0.2}
    settings |= {"least_likeness": likeness, "least_continuity": continuity}
    header = {"format_version": "1", "architecture": "fast", "settings": json.dumps(settings)}
    safetensors.torch.save_file(tensors, tmp_path / "old.safetensors", header)
    tracker = Tracker(weights=tmp_path / "old.safetensors", engine="torch")
    frame, labels = scene[0]
    tracker.add(frame, labels == 1)
    assert [tracker.step(f).objects[0].state for f in (frame, 0 * frame)] == states.split()


def test_an_unreachable_hub_says_what_to_do(monkeypatch, capsys):
    def offline(*_, **__):
        raise FileNotFoundError

    monkeypatch.setattr(timm, "create_model", offline)
    assert main(["download", "accurate"]) == 2
    assert "bmvos download accurate" in capsys.readouterr().err


def test_a_later_format_asks_for_an_upgrade(tmp_path):
    header = {"format_version": "99", "architecture": "fast", "settings": "{}"}
    safetensors.torch.save_file({"x": torch.zeros(1)}, tmp_path / "new.safetensors", header)
    with pytest.raises(InputError, match="newer release"):
        Tracker(weights=tmp_path / "new.safetensors")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"model": "slow"}, "unknown model"),
        ({"weights": "nowhere.pth"}, "does not exist"),
        ({"model": "paper", "weights": SHIPPED.path}, "holds the fast model"),
        ({"settings": {"top_k": 0}, "engine": "torch"}, "top_k"),
        ({"settings": {"topk": 1}, "engine": "torch"}, "topk"),
        ({"device": "gpu"}, "unknown device"),
        ({"device": "cuda:63"}, "sees no such GPU"),
        ({"working_size": 5}, "working_size"),
    ],
)
def test_bad_choices_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        Tracker(**arguments)
