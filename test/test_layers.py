"""Imports run one way, also those inside functions. docs/architecture.md draws the layers."""

import ast
import graphlib
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "bmvos_ros"
# A part may import only those on earlier lines.
LAYERS = [
    ("errors", "msg", "srv"),
    ("limits", "files", "slow_work"),
    ("threads",),
    ("network", "media"),
    ("engines",),
    ("tracking", "correspondence"),
    ("prompts",),
    ("stream", "training"),
    ("bags",),
    ("benchmark",),
    ("ros",),
    ("cli",),
    ("__main__", "__init__"),
]
HEIGHT = {part: height for height, parts in enumerate(LAYERS) for part in parts}
CONFINED = {
    "rclpy": ("ros",),
    "openvino": ("engines.openvino_import",),
    "rosbags": ("bags",),
    "torch": ("network", "engines", "correspondence", "prompts", "training", "benchmark"),
}


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


IMPORTS = {name_of(path): set(imports_of(path)) for path in PACKAGE.rglob("*.py")}


def test_a_part_imports_only_those_below_it():
    upwards = [
        (module, imported)
        for module, imports in IMPORTS.items()
        for imported in imports
        if imported.startswith("bmvos_ros.")
        and (ours := module.split(".")[1]) != (theirs := imported.split(".")[1])
        and HEIGHT[theirs] >= HEIGHT[ours]
    ]
    assert not upwards


def test_no_modules_import_each_other():
    def module_of(name):
        parent = name.rpartition(".")[0]
        return next((m for m in (name, parent, f"{parent}.__init__") if m in IMPORTS), name)

    graph = {module: set(map(module_of, imports)) for module, imports in IMPORTS.items()}
    order = [*graphlib.TopologicalSorter(graph).static_order()]
    assert order.index("bmvos_ros.errors") < order.index("bmvos_ros.cli.main")


@pytest.mark.parametrize("library", CONFINED)
def test_a_heavy_library_stays_in_its_place(library):
    users = [m for m, names in IMPORTS.items() if library in {n.partition(".")[0] for n in names}]
    places = tuple(f"bmvos_ros.{place}." for place in CONFINED[library])
    assert users
    assert [module for module in users if not f"{module}.".startswith(places)] == []
