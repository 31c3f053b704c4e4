"""Imports point one way: notebooks → lessons → classroom and dgplab."""

import ast
from pathlib import Path

import pytest

LIB = Path(__file__).resolve().parents[1] / "lib"
FORBIDDEN = {
    "dgplab": ("dgpcourse", "matplotlib", "ipywidgets", "IPython"),
    "dgplab/exact": ("dgplab.deep", "dgplab.multifidelity", "tensorflow", "gpflow"),
    "dgpcourse/classroom": ("dgplab", "dgpcourse.lessons"),
    "dgpcourse": ("matplotlib.pyplot", "tests", "benchmarks"),
}


def imports(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", FORBIDDEN)
def test_imports_point_one_way(package):
    found = [(path.name, name) for path in (LIB / package).rglob("*.py") for name in imports(path)]
    assert found
    assert [(file, name) for file, name in found if name.startswith(FORBIDDEN[package])] == []
