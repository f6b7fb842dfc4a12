"""The word lists of `phrases.yaml`, as pieces of regular expressions."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from rcd_io.text import read_yaml


@cache
def phrases() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_suffix(".yaml"))


def any_of(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(patterns)})"


@cache
def listed(name: str) -> str:
    return any_of(phrases()[name])
