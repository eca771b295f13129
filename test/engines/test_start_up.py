import ctypes.util
import importlib.util
import os
import subprocess
import sys

import pytest
import torch

from bmvos_ros.engines import resolve_device
from bmvos_ros.tracking import InputError, Tracker

WARM_START = """
import sys
events, watched = [], ("socket.", "subprocess.")
sys.addaudithook(lambda name, _: name.startswith(watched) and events.append(name))
import numpy as np
from bmvos_ros.tracking import Tracker
tracker = Tracker(device="cpu")
frame = np.zeros((64, 64, 3), np.uint8)
tracker.add(frame, np.ones((64, 64), bool))
tracker.step(frame)
import os
print(tracker.engine, "torch" in sys.modules, os.environ["OPENVINO_TELEMETRY_OPTOUT"], events)
"""


def test_a_warm_start_needs_no_torch_conversion_or_network(tracker, tmp_path):
    unset = ("CI", "OPENVINO_TELEMETRY_OPTOUT")  # Either would switch telemetry off for us.
    env = {name: value for name, value in os.environ.items() if name not in unset}
    output = subprocess.check_output(
        [sys.executable, "-c", WARM_START], env=env | {"HOME": str(tmp_path)}, text=True
    )
    assert output.strip() == "openvino False 1 []"
    assert not list(tmp_path.iterdir())  # Telemetry leaves an id in the home folder.


def test_a_damaged_cache_is_rebuilt(tracker, engine_cache, scene):
    tracker.add(*scene[0])
    for path in engine_cache.glob("*.zip"):
        path.write_bytes(path.read_bytes()[:1000])
    again = Tracker(device="cpu")
    again.add(*scene[0])
    assert again.step(scene[1][0]).objects == tracker.step(scene[1][0]).objects


def test_plain_torch_takes_over_without_openvino(monkeypatch, caplog):
    find = importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *a: None if name == "openvino" else find(name, *a)
    )
    assert Tracker(device="cpu").engine == "torch"
    assert "OpenVINO is not installed" in caplog.text


def test_auto_takes_a_gpu_and_says_when_torch_cannot(monkeypatch, caplog):
    monkeypatch.setattr(ctypes.util, "find_library", lambda _: "libcuda.so.1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", lambda size, device: torch.zeros(size))
    assert resolve_device("auto") == "cuda"
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 0)
    assert resolve_device("auto") == "cpu"
    assert "sees no such GPU" in caplog.text


def test_a_gpu_that_torch_counts_but_cannot_use_is_passed_over(monkeypatch, caplog):
    def fail(*_, **__):
        raise RuntimeError("The NVIDIA driver on your system is too old")

    monkeypatch.setattr(ctypes.util, "find_library", lambda _: "libcuda.so.1")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", fail)
    assert resolve_device("auto") == "cpu"
    assert "too old" in caplog.text
    with pytest.raises(InputError, match="too old"):
        resolve_device("cuda")


def test_signals_still_work_after_trackers_are_dropped(tracker):
    code = """
import signal, numpy as np
from bmvos_ros.tracking import Tracker
trackers = [Tracker(device="cpu") for _ in range(2)]
for index in 0, 1:
    trackers[index].step(np.zeros((64, 64, 3), np.uint8))
while trackers:
    del trackers[0]
signal.signal(signal.SIGUSR1, lambda *_: print("handled"))
signal.raise_signal(signal.SIGUSR1)
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "handled\n"


ONE_THREAD = """
import numpy as np, psutil
from bmvos_ros.tracking import Tracker
tracker = Tracker(device="cpu", engine="{}", threads=1, working_size=160)
frame = np.zeros((960, 960, 3), np.uint8)
tracker.add(frame, np.ones((960, 960), bool))
def used():
    return {{thread.id: thread.user_time for thread in psutil.Process().threads()}}
before = used()
while sum(used().values()) < sum(before.values()) + 0.7:
    tracker.step(frame)
print(sum(seconds - before.get(thread, 0) > 0.03 for thread, seconds in used().items()))
"""


@pytest.mark.parametrize("engine", ["auto", "torch"])
def test_one_thread_does_all_the_work_when_asked(tracker, engine):
    command = [sys.executable, "-c", ONE_THREAD.format(engine)]
    assert subprocess.check_output(command, text=True) == "1\n"


@pytest.mark.parametrize("threads", [-1, 1.5, 10**6])
def test_an_impossible_thread_count_is_refused(threads):
    with pytest.raises(InputError, match="threads must be"):
        Tracker(threads=threads)
