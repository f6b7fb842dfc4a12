"""Which of the user's columns holds each part of an instance."""

import re
from collections.abc import Mapping, Sequence

from rcd_io.errors import InputError
from rcd_io.row import Row, fold
from sqa_prompts.datasets.words import usual_name, words

_NUMBERED = re.compile(r"(.*?)[#.(]?(\d{0,6})\)?", re.DOTALL)


class Columns:
    def __init__(self, mapping: Mapping[str, str | Sequence[str]]) -> None:
        self.mapped: dict[str, list[str]] = {}
        for key, theirs in mapping.items():
            ours = usual_name("columns", key)
            if ours is None:
                known = ", ".join(words()["columns"])
                raise InputError(
                    f"cannot map {key!r} to {theirs!r}: map one of {known} to a column"
                )
            self.mapped[ours] = [theirs] if isinstance(theirs, str) else list(theirs)
        self._written: tuple[str, ...] | None = None
        self._keys: dict[str, list[str]] = {}
        # A column that the user has given one meaning loses its usual one.
        taken = {fold(name) for names in self.mapped.values() for name in names}
        self.names: dict[str, list[str]] = {
            ours: self.mapped.get(ours) or [name for name in usual if fold(name) not in taken]
            for ours, usual in words()["columns"].items()
        }

    def keys(self, row: Row) -> dict[str, list[str]]:
        """The row's keys for each of our names."""
        written = tuple(row.fields)
        if written != self._written:  # the rows of a file mostly have the same keys
            self._written = written
            self._keys = {ours: self._find(ours) for ours in self.names}
        return dict(self._keys)

    def _find(self, ours: str) -> list[str]:
        found: list[str] = []
        stem = None
        for name in map(fold, self.names[ours]):
            if ours != "passages":
                found = found or [key for key in self._written or () if fold(key) == name]
            # "Passage 2" goes with "passages"; "context" beside them is something else.
            elif ours in self.mapped or not found or name == stem:
                numbers = {
                    key: n for key in self._written or () if (n := _number(key, name)) is not None
                }
                found += [
                    key for key in sorted(numbers, key=numbers.__getitem__) if key not in found
                ]
                stem = name.removesuffix("s")
        return found


def _number(key: str, name: str) -> int | None:
    """2 for "Passage 2" under the name "passage", -1 for the bare name, None for another."""
    if fold(key) == name:
        return -1
    match = _NUMBERED.fullmatch(fold(key))
    return int(match[2]) if match and match[2] and match[1] == name else None
