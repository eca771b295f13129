import os
import subprocess
import sys
from pathlib import Path

import pytest

pytest.importorskip("bmvos_ros.msg", reason="needs ROS 2 and the built messages: run `make test`")

from ros_harness import (
    assert_on,
    executable,
    parameters,
)

ROOT = Path(__file__).parents[2]


def without(module):
    """A command that runs the installed `tracker` as if `module` were not installed."""
    code = f"import runpy, sys; sys.modules[{module!r}] = None; "
    code += f"runpy.run_path({executable('tracker')!r}, run_name='__main__')"
    return [sys.executable, "-c", code]


def test_messages_import_without_torch():
    code = "import sys, bmvos_ros.msg, bmvos_ros.srv; print({'torch', 'cv2'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_launch_files_need_only_ros():
    modules = "bmvos_ros.ros.parameters, bmvos_ros.stream.topics"
    code = (
        f"import sys, {modules}; print({{'torch', 'cv2', 'PIL', 'safetensors'}} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_executables_find_their_libraries_from_a_clean_shell():
    kept = "HOME", "AMENT_PREFIX_PATH", "LD_LIBRARY_PATH", "PYTHONPATH"  # With ROS sourced.
    env = {name: os.environ[name] for name in kept if name in os.environ} | {"PATH": os.defpath}
    assert "usage: tracker" in subprocess.check_output(
        [executable("tracker"), "-h"], env=env, cwd="/", text=True
    )


@pytest.mark.parametrize("module", ["torch", "cv2"])
def test_a_missing_library_gets_one_line_with_the_interpreter_and_the_fix(tmp_path, module):
    env = os.environ | {"XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run(
        [*without(module), "--ros-args", *parameters("device:=cpu")],
        env=env,
        capture_output=True,
        text=True,
        timeout=60,
    )
    (line,) = done.stderr.splitlines()
    assert done.returncode == 2
    assert f"{sys.executable} has no module {module}" in line
    assert "-m pip install" in line


def test_the_node_tracks_without_openvino(start, scene):
    robot = start(*parameters("device:=cpu"), patch="import sys; sys.modules['openvino'] = None")
    robot.plug_in()
    robot.show(scene[0][0])
    robot.add(scene[0][1])
    assert_on(robot.show(scene[1][0]).objects[0], scene[1][1] == 1)
    assert robot.diagnose().values["engine"] == "torch"
