import json
import subprocess
import sys

import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")


def test_the_benchmark_drives_a_real_node(tmp_path):
    command = ["benchmark", "--only=node fast 320x240", "--frames=8", f"--out={tmp_path}"]
    subprocess.run([sys.executable, "-m", "bmvos_ros", *command, "--device=cpu"], check=True)
    (row,) = json.loads((tmp_path / "benchmark.json").read_text())
    assert row["frames"] == round(row["notes"]["answered, %"] * 28 / 100) > 0
    assert row["notes"]["objects at most"] == 2
    assert row["peak_mb"] > 100
