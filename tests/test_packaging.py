"""What is installed with mixlab."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from mixlab.datasets.bundled import bundled

ROOT = bundled()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]


def requirements(lines, **computer):
    """Those that apply to this computer, by name."""
    needs = [need for need in map(Requirement, lines) if not need.marker or need.marker.evaluate(computer)]
    return {canonicalize_name(need.name): need for need in needs}


def test_every_library_that_is_imported_is_a_dependency():
    nodes = [node for path in ROOT.glob("lib/**/*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    imported = {module.split(".")[0] for module in modules} - sys.stdlib_module_names - {"mixlab", "distributed"}
    libraries = packages_distributions()
    assert {canonicalize_name(libraries[name][0]) for name in imported} <= set(requirements(PROJECT["dependencies"]))


@pytest.mark.parametrize(("system", "machine"), [("win32", "AMD64"), ("darwin", "x86_64"), ("darwin", "arm64")])
def test_the_lower_bounds_are_the_tested_versions(system, machine):
    computer = {"sys_platform": system, "platform_machine": machine}
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = requirements([line for line in lines if not line.startswith("#")], **computer)
    extras = PROJECT["optional-dependencies"]
    for name, need in requirements(PROJECT["dependencies"] + extras["dask"], **computer).items():
        [pin] = pins[name].specifier
        assert pin.operator == "==" and f">={pin.version}" in map(str, need.specifier), name
    assert set(requirements(extras["test"])) - {"mixlab"} <= set(pins)


def test_every_way_to_install_asks_for_the_same_python():
    python = (ROOT / ".python-version").read_text().strip()
    assert PROJECT["requires-python"] == f">={python}"
    assert f"python={python}" in yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
