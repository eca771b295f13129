"""Converted networks, kept between starts. Each is a ZIP file, whose checksums reveal damage."""

import hashlib
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import platformdirs

from bmvos_ros.engines.openvino_import import ov
from bmvos_ros.errors import InputError
from bmvos_ros.network.catalogue import Weights

_PACKAGE = Path(__file__).resolve().parents[1]


def read_stages(core: ov.Core, weights: Weights) -> dict[str, ov.Model]:
    path = platformdirs.user_cache_path("bmvos_ros") / f"{_fingerprint(weights)}.zip"
    try:
        return _read(core, path)
    except Exception:  # noqa: BLE001 - missing, or damaged in any way, as by a power cut
        _convert(weights, path)
    return _read(core, path)


def _read(core: ov.Core, path: Path) -> dict[str, ov.Model]:
    with zipfile.ZipFile(path) as archive:
        return {
            stage: core.read_model(archive.read(f"{stage}.xml"), archive.read(f"{stage}.bin"))
            for stage in json.loads(archive.read("stages.json"))
        }


def _fingerprint(weights: Weights) -> str:
    digest = hashlib.sha256(repr((ov.__version__, sorted(weights.settings.items()))).encode())
    code = [*sorted(_PACKAGE.glob("network/*.py")), *sorted(_PACKAGE.glob("engines/*.py"))]
    for path in weights.path, *code:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:24]


def _convert(weights: Weights, path: Path) -> None:
    for module in "torch", "timm":
        if not importlib.util.find_spec(module):
            raise ModuleNotFoundError(name=module)
    path.parent.mkdir(parents=True, exist_ok=True)
    # Not `files.replacing`: nodes that start together each convert, and all must succeed.
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        arguments = [
            str(weights.path.resolve()),
            weights.architecture,
            json.dumps(weights.settings),
        ]
        child = subprocess.run(
            [sys.executable, "-m", "bmvos_ros.engines.openvino_convert", *arguments],
            capture_output=True,
            text=True,
            cwd=scratch,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            check=False,
        )
        reason = child.stderr.strip().rpartition("\n")[2]
        if child.returncode == 2:
            raise InputError(reason.partition(": ")[2])
        if child.returncode:
            raise InputError(
                f"cannot convert {weights.path} into {path.parent} "
                f"({reason or f'status {child.returncode}'}); is disk space or memory short?"
            )
        files, staged = sorted(Path(scratch).iterdir()), Path(scratch, path.name)
        with zipfile.ZipFile(staged, "w", strict_timestamps=False) as archive:
            archive.writestr(
                "stages.json", json.dumps([f.stem for f in files if f.suffix == ".xml"])
            )
            for file in files:
                archive.write(file, file.name)
        staged.replace(path)
