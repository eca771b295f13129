"""What pip installs, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from recordings import header, image, stamp_at, write_bag

from bmvos_ros.media.pictures import write_labels

ROOT = Path(__file__).parents[1]
# Also reaches the child process that converts the network.
BARE_ROBOT = """
import sys
extras = "transformers", "pydantic", "matplotlib", "onnx", "onnxruntime", "onnxscript", "rclpy"
sys.modules.update(dict.fromkeys(extras))
def watch(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        open(__file__ + ".network", "w").close()
        raise OSError("no network")
sys.addaudithook(watch)
"""


def test_a_wheel_is_whole_and_tracks_with_no_extras_and_no_network(tmp_path, scene):
    source, site = tmp_path / "source", tmp_path / "site"
    made = shutil.ignore_patterns(".*", "build", "runs", "test", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, source, symlinks=True, ignore=made)
    offline = "--no-deps", "--no-build-isolation", "--no-index", "--no-compile"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *offline, "-t", site, source], check=True
    )
    for folder, installed in {
        "bmvos_ros/weights": "bmvos_ros/weights",
        "msg": "bmvos_ros/bags/msg",
        "config": "share/bmvos_ros/config",
        "launch": "share/bmvos_ros/launch",
    }.items():
        assert sorted(os.listdir(site / installed)) == sorted(os.listdir(source / folder))
    shutil.rmtree(source)

    (site / "sitecustomize.py").write_text(BARE_ROBOT)
    frames = [image("rgb8", frame, header=header(i)) for i, (frame, _) in enumerate(scene[:3])]
    write_bag(tmp_path / "bag", [("/image", stamp_at(i), frame) for i, frame in enumerate(frames)])
    write_labels(tmp_path / "mask.png", scene[0][1])
    code = "import sys, bmvos_ros.cli.main as m; print(m.__file__); sys.exit(m.main())"
    output = subprocess.check_output(
        [sys.executable, "-c", code, "track", "bag", "--mask=mask.png", "--out=out", "--bag=new"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(site), "XDG_CACHE_HOME": str(tmp_path / "cache")},
        text=True,
    )
    assert output.startswith(str(site))
    last = json.loads((tmp_path / "out/tracks.jsonl").read_text().splitlines()[-1])
    assert [item["state"] for item in last["objects"]] == ["TRACKING"] * 2
    assert not (site / "sitecustomize.py.network").exists()
