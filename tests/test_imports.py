"""Imports point one way, as docs/architecture.md draws them."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# Each imports only from those before it.
STAGES = {
    "sqa_prompts": (
        "forces documents prompts datasets search checks endpoints answers gateway "
        "experiments calibration serve cli"
    ),
    "vllm_rcd": "models windows stores guarding params shaping kernels engines evaluation cli",
}


def imports(package):
    """Each file below `package`, with each module or name that it imports, however late."""
    for path in (ROOT / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                above = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from ((path.relative_to(ROOT), above + name.name) for name in node.names)


@pytest.fixture(scope="module")
def found():
    return {package: [*imports(package)] for package in ("rcd_io", *STAGES)}


@pytest.mark.parametrize("package", STAGES)
def test_no_stage_imports_a_later_one(found, package):
    order, backwards = STAGES[package].split(), []
    for path, name in found[package]:
        own, (top, other, *_) = Path(path.parts[1]).stem, [*name.split("."), ""]
        if own != "__init__" and top == package and other in order[order.index(own) + 1 :]:
            backwards.append(f"{path} imports {name}")
    assert backwards == []


def test_only_the_embedded_engines_cross_between_the_packages(found):
    crossings = {
        (path.parent.as_posix(), top)
        for package, pairs in found.items()
        for path, name in pairs
        if (top := name.partition(".")[0]) in STAGES and top != package
    }
    assert crossings == {("sqa_prompts/endpoints/embedded", "vllm_rcd")}


def test_no_modules_import_each_other(found):
    """Imports inside functions and for type checkers count too."""
    pairs = [pair for each in found.values() for pair in each]
    graph = {module_of(path): set() for path, _ in pairs}
    for path, name in pairs:
        imported = name if name in graph else name.rpartition(".")[0]
        if imported in graph and imported not in STAGES:  # the top level imports nothing at once
            graph[module_of(path)].add(imported)
    assert len([*TopologicalSorter(graph).static_order()]) == len(graph)


def module_of(path):
    return ".".join(path.with_suffix("").parts).removesuffix(".__init__")
