"""The word lists that datasets are read with."""

from functools import cache
from pathlib import Path
from typing import Any

from rcd_io.row import fold
from rcd_io.text import read_yaml


@cache
def words() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("words.yaml"))


def usual_name(kind: str, spelling: str) -> Any:
    """The entry of the table `kind` that goes by `spelling`, or None."""
    for name, spellings in words()[kind].items():
        if fold(spelling).removesuffix(".") in map(fold, spellings):
            return name
    return None
