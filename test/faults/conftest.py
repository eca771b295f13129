import os
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image

from bmvos_ros.media.pictures import write_labels

MEMORY_CAP, TIME_CAP_S = 2 * 10**9, 90


class Job:
    """A folder of frames, their mask, and `bmvos` under caps on memory and time."""

    track = "track frames --mask mask.png --out out"

    def start(self, command, memory=MEMORY_CAP, largest_file="unlimited"):
        caps = ["prlimit", f"--data={memory}", f"--fsize={largest_file}", "--core=0"]
        # Each thread reserves memory, so the cap must not depend on the number of cores.
        cores = ["taskset", "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))]
        program = [sys.executable, "-m", "bmvos_ros", *command.split()]
        program += ["--device=cpu"] * command.startswith(("track", "train"))
        return subprocess.Popen([*caps, *cores, *program], stderr=subprocess.PIPE, text=True)

    def run(self, command, **caps):
        """Return the exit status and the lines of the error output."""
        with self.start(command, **caps) as process:
            try:
                errors = process.communicate(timeout=TIME_CAP_S)[1]
            finally:
                process.kill()
        return process.returncode, errors.splitlines()

    def refusal(self, command, **caps):
        """Its one line. No file may have changed."""
        before = self.contents()
        status, lines = self.run(command, **caps)
        assert (status, len(lines)) == (2, 1), "\n".join(lines)
        assert self.contents() == before
        return lines[0]

    def contents(self, pattern="**/*"):
        return {path: path.read_bytes() for path in Path().glob(pattern) if path.is_file()}

    def leave_results(self):
        Path("out/masks").mkdir(parents=True)
        for name in "masks/0.png", "tracks.jsonl", "overlay.mp4":
            Path("out", name).write_text("earlier")


@pytest.fixture
def job(tmp_path, scene, monkeypatch, loaded):
    monkeypatch.chdir(tmp_path)
    Path("frames").mkdir()
    for index, (frame, _) in enumerate(scene):
        Image.fromarray(frame).save(f"frames/{index}.jpg", quality=90)
    write_labels(Path("mask.png"), scene[0][1])
    return Job()
