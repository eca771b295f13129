import ast
import re
import shlex
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "bmvos_ros/weights/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    ("page", "line", "count"),
    [("python", "mug TRACKING (", 9), ("prompts", "TRACKING", 4), ("keypoints", "rim True", 4)],
)
def test_the_python_examples_run(capsys, page, line, count):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
    exec(example, {})
    assert capsys.readouterr().out.count(line) == count


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([^)#:]+)#?([^):]*)\)", page.read_text()):
        headings = re.findall(r"^#+ (.*)", (page.parent / target).read_text(errors="replace"), re.M)
        assert anchor in ["", *(h.lower().replace("`", "").replace(" ", "-") for h in headings)]


def test_the_install_beside_a_robots_own_torch_covers_every_other_dependency():
    listed = re.search(
        r"^dependencies = (\[.*?\])", (ROOT / "pyproject.toml").read_text(), re.M | re.S
    )
    own = "numpy", "opencv", "openvino", "timm", "torch"
    expected = {name for name in ast.literal_eval(listed[1]) if not name.startswith(own)}
    command = re.search(
        r"src/bmvos_ros timm\n +pip install (.*)", (ROOT / "docs/installing.md").read_text()
    )
    assert set(shlex.split(command[1])) == expected | {"huggingface_hub"}
