"""The commands that the manual shows."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "bmvos_ros/weights/README.md",
    *sorted(ROOT.glob("docs/*.md")),
]


def commands(page, program, heading=""):
    """The arguments of each indented line that runs `program`, in one section if it is named."""
    text = (ROOT / page).read_text().replace("\\\n", "")
    if heading:
        text = text.split(f"## {heading}\n")[1].split("\n## ")[0]
    lines = re.findall(rf"^    (?:\.venv/bin/|ros2 run bmvos_ros )?{program} (.*)", text, re.M)
    assert lines or not heading
    return [shlex.split(line, comments=True) for line in lines]
