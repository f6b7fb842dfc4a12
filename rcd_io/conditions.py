"""Evaluate the conditional formats with which spreadsheets strike through a row.

Only the usual kind is understood: cells of the same row compared with constants, as in
`$E2="Withdrawn"` or `OR($F2<>"",$G2)`.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

_CELL = r"(?P<fixed>\$?)(?P<column>[A-Z]{1,3})(?P<row>\d{1,7})"
_CONSTANT = r'(?P<constant>"[^"]*"|TRUE(?:\(\))?|FALSE(?:\(\))?|\d{1,15})'
_COMPARISON = re.compile(rf"{_CELL}(?:\s?(?P<sign>=|<>)\s?{_CONSTANT})?")
_SEARCH = re.compile(
    rf'(?:ISNUMBER\(|NOT\(ISERROR\()?SEARCH\((?P<constant>"[^"*?]*"),\s?{_CELL}\)+'
)
_SIGNS = {"equal": "=", "notEqual": "<>"}
_TESTS = 20


class Area(NamedTuple):
    """A rectangle of cells, with its last row and column included."""

    top: int
    bottom: int
    left: int
    right: int


class _Test(NamedTuple):
    column: int
    is_relative: bool  # `column` is counted from the cell that is formatted
    sign: str  # "=", "<>", "in", or "" to test for a true value
    constant: str

    def holds(self, row: Mapping[int, Any], column: int) -> bool:
        value = row.get(self.column + column * self.is_relative)
        if not self.sign:
            return isinstance(value, int | float) and bool(value)
        blank = self.constant if self.constant in ("0", "false") else ""
        text = blank if value is None else str(value).lower()
        if self.sign == "in":
            return self.constant in text
        return (text == self.constant) == (self.sign == "=")


class Condition(NamedTuple):
    area: Area
    tests: list[_Test]
    needs_all: bool

    def holds(self, row: Mapping[int, Any], column: int) -> bool:
        """Return whether the format applies to this column of a row within its area."""
        results = (test.holds(row, column) for test in self.tests)
        is_inside = self.area.left <= column <= self.area.right
        return is_inside and (all(results) if self.needs_all else any(results))


def read_condition(rule: Mapping[str, str], formula: str, areas: list[Area]) -> Condition | None:
    """Return the condition of a `cfRule` with these attributes, or None for any other kind."""
    first = min(areas)  # the formula is written for its top left cell
    formula = formula.strip().removeprefix("=")
    if rule.get("type") == "cellIs":
        if rule.get("operator") not in _SIGNS or not re.fullmatch(_CONSTANT, formula):
            return None
        return Condition(first, [_Test(0, True, _SIGNS[rule["operator"]], _text(formula))], True)
    joined = re.fullmatch(r"(AND|OR)\((.*)\)", formula)
    tests: list[_Test] = []
    for part in (
        re.findall(r'(?:"[^"]*"|\([^()]*\)|[^,])+', joined[2][:2000]) if joined else [formula]
    ):
        found = _COMPARISON.fullmatch(part.strip()) or _SEARCH.fullmatch(part.strip())
        if not found or int(found["row"]) != first.top or len(tests) == _TESTS:
            return None
        letters = enumerate(reversed(found["column"]))
        column = sum((ord(letter) - ord("A") + 1) * 26**at for at, letter in letters) - 1
        sign, is_relative = found.groupdict().get("sign", "in") or "", not found["fixed"]
        constant = _text(found["constant"] or "")
        tests.append(_Test(column - first.left * is_relative, is_relative, sign, constant))
    return Condition(first, tests, not joined or joined[1] == "AND") if tests else None


def _text(constant: str) -> str:
    return constant.removesuffix("()").strip('"').lower()
