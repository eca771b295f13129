from dataclasses import asdict, fields
from pathlib import Path

import pytest
import yaml

pytest.importorskip("rclpy")

from bmvos_ros.ros.parameters import Parameters
from bmvos_ros.stream import topics
from bmvos_ros.stream.settings import describe

ROOT = Path(__file__).parents[2]
REFERENCE = (ROOT / "docs/ros.md").read_text()


def table_row(item):
    default = f"`{str(item.default).lower()}`" if item.default != "" else "empty"
    allowed = describe(item.metadata["allowed"])
    return f"| `{item.name}` | {default} | {allowed} | {item.metadata['description']} |"


def test_the_config_file_holds_the_declared_defaults():
    config = yaml.safe_load((ROOT / "config/tracker.yaml").read_text())
    assert config["/**"]["ros__parameters"] == asdict(Parameters())


def test_the_reference_lists_exactly_the_declared_parameters():
    assert "---|\n" + "\n".join(map(table_row, fields(Parameters))) + "\n\n" in REFERENCE + "\n"


def test_the_reference_lists_every_output():
    for output in [*topics.OUTPUTS, *(f"<name>/{name}" for name in topics.OBJECT_OUTPUTS)]:
        assert f"`{topics.below('~', output)}`" in REFERENCE


def test_rviz_shows_topics_that_exist():
    config = yaml.safe_load((ROOT / "config/tracker.rviz").read_text())
    shown = {
        display["Topic"]["Value"].removeprefix("bmvos/"): display["Class"].partition("/")[2]
        for display in config["Visualization Manager"]["Displays"]
        if "Topic" in display
    }
    assert shown == {
        name: topics.OUTPUTS[name].rpartition("/")[2] for name in ("overlay", "markers")
    }


@pytest.mark.parametrize("path", sorted(ROOT.glob("msg/*.msg")), ids=lambda path: path.name)
def test_every_message_field_is_explained(path):
    for paragraph in path.read_text().split("\n\n"):
        assert paragraph.startswith("#") or "=" in paragraph
