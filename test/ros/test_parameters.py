from dataclasses import asdict
from pathlib import Path

import pytest
import yaml

pytest.importorskip("rclpy")

from bmvos_ros.ros.parameters import Parameters

ROOT = Path(__file__).parents[2]


def test_the_config_file_holds_the_declared_defaults():
    config = yaml.safe_load((ROOT / "config/tracker.yaml").read_text())
    assert config["/**"]["ros__parameters"] == asdict(Parameters())


@pytest.mark.parametrize(("name", "default"), asdict(Parameters()).items())
def test_the_reference_lists_each_parameter(name, default):
    assert (
        f"| `{name}` | {f'`{default}`' if default else 'empty'} |"
        in (ROOT / "docs/ros.md").read_text()
    )
