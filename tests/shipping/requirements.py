"""What pyproject.toml asks for, and what that brings into this environment."""

import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.conftest import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
PACKAGES = ("rcd_io", "sqa_prompts", "vllm_rcd")


def by_name(lines, extras=()):
    """The requirements that hold on this machine."""
    return {
        canonicalize_name(each.name): each
        for each in map(Requirement, lines or ())
        if not each.marker or any(each.marker.evaluate({"extra": name}) for name in ["", *extras])
    }


REQUIRED = by_name(PROJECT["dependencies"])


def required_distributions():
    waiting, seen = list(REQUIRED.items()), set()
    while waiting:
        name, requirement = waiting.pop()
        if (key := (name, frozenset(requirement.extras))) not in seen:
            seen.add(key)
            waiting += by_name(metadata.requires(name), requirement.extras).items()
    return [metadata.distribution(name) for name in sorted({name for name, _ in seen})]
