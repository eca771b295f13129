"""Converted networks, kept between starts."""

import hashlib
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import platformdirs

from bmvos_ros.engines.openvino_import import ov
from bmvos_ros.errors import InputError
from bmvos_ros.network.catalogue import Weights

_PACKAGE = Path(__file__).resolve().parents[1]
_STAGES = ("encode", "link", "start", "segment", "link_and_segment", "remember", "survey")


def read_stages(core: ov.Core, weights: Weights) -> dict[str, ov.Model]:
    folder = platformdirs.user_cache_path("bmvos_ros") / _fingerprint(weights)

    def read() -> dict[str, ov.Model]:
        return {stage: core.read_model(folder / f"{stage}.xml") for stage in _STAGES}

    if not folder.exists():
        _convert(weights, folder)
    try:
        return read()
    except RuntimeError:  # Damaged, for instance by a power cut.
        shutil.rmtree(folder)
        _convert(weights, folder)
        return read()


def _fingerprint(weights: Weights) -> str:
    digest = hashlib.sha256(repr((ov.__version__, sorted(weights.settings.items()))).encode())
    code = [*sorted(_PACKAGE.glob("network/*.py")), *sorted(_PACKAGE.glob("engines/*.py"))]
    for path in weights.path, *code:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]


def _convert(weights: Weights, folder: Path) -> None:
    for module in "torch", "timm":
        if not importlib.util.find_spec(module):
            raise ModuleNotFoundError(name=module)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        staged = Path(scratch, "stages")
        staged.mkdir()
        arguments = [staged, weights.path.resolve(), weights.architecture]
        command = [sys.executable, "-m", "bmvos_ros.engines.openvino_convert", *map(str, arguments)]
        child = subprocess.run(
            [*command, json.dumps(weights.settings)],
            capture_output=True,
            text=True,
            cwd=scratch,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            check=False,
        )
        if child.returncode:
            reason = child.stderr.strip().rpartition("\n")[2]
            raise InputError(reason or f"converting {weights.path} for OpenVINO was interrupted")
        try:
            staged.rename(folder)
        except OSError:
            if not folder.exists():  # Otherwise another process got there first.
                raise
