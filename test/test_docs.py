import ast
import re
import shlex
from contextlib import closing
from pathlib import Path

import pytest
from manual import PAGES, ROOT, commands

from bmvos_ros.cli.main import main
from bmvos_ros.media.pictures import read_mask, read_picture, write_labels
from bmvos_ros.media.video_writer import VideoWriter
from bmvos_ros.training.scoring import region_similarity


@pytest.mark.parametrize(
    ("page", "line", "count"),
    [("python", "mug TRACKING (", 9), ("prompts", "TRACKING", 4), ("keypoints", "rim True", 4)],
)
def test_the_python_examples_run(capsys, page, line, count):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(), re.S)
    exec(example, {})
    assert capsys.readouterr().out.count(line) == count


def test_the_readmes_commands_track_a_video(tmp_path, monkeypatch, scene):
    monkeypatch.chdir(tmp_path)
    with closing(VideoWriter(Path("video.mp4"), 30)) as video:
        for frame, _ in scene[:5]:
            video.write(frame)
    write_labels(Path("mask.png"), (scene[0][1] == 1).view("u1"))
    assert [main(words) for words in commands("README.md", "bmvos")] == [0, 0]
    assert read_picture(Path("frame.png")).shape == scene[0][0].shape
    assert (
        region_similarity(read_mask(Path("runs/mine/masks/00004.png")) > 0, scene[4][1] == 1) > 0.85
    )


def test_every_documented_command_and_flag_exists(capsys):
    documented = [words for page in PAGES for words in commands(page, "bmvos")]
    assert len(documented) > 25
    for command, *words in documented:
        with pytest.raises(SystemExit, match="0"):
            main([command, "--help"])
        offered = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
        assert set(re.findall(r"--[\w-]+", " ".join(words))) <= offered


def test_every_documented_launch_file_and_argument_exists():
    documented = [words for page in PAGES for words in commands(page, "ros2 launch bmvos_ros")]
    assert len(documented) > 10
    shared = (ROOT / "launch/tracker.launch.py").read_text()
    parameters = re.findall(r"(\w+): ", (ROOT / "config/tracker.yaml").read_text())
    for file, *words in documented:
        declared = re.findall(r'"(\w+)"', (ROOT / "launch" / file).read_text() + shared)
        assert set(re.findall(r"(\w+):=", " ".join(words))) <= {*declared, *parameters}


def test_the_readme_lists_every_page():
    listed = re.findall(r"^\| \[.*?\]\((docs/.*?)\)", (ROOT / "README.md").read_text(), re.M)
    assert sorted(ROOT / page for page in listed) == sorted(ROOT.glob("docs/*.md"))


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
        r"src/bmvos_ros timm\n +pip install (.*)", (ROOT / "docs/robots.md").read_text()
    )
    assert set(shlex.split(command[1])) == expected | {"huggingface_hub"}
