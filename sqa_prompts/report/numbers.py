"""Figures as the report and the terminal write them."""

import math

from sqa_prompts.metrics.intervals import Estimate

MISSING = "–"


def number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    if value is None or math.isnan(value):
        return MISSING
    rounded = round(value, digits) + 0.0  # no negative zero
    return f"{rounded:{'+' if signed and rounded else ''}.{digits}f}".replace("-", "−")


def interval(estimate: Estimate | None, digits: int = 2) -> str:
    if estimate is None or estimate.low is None:
        return ""
    return f"{number(estimate.low, digits)} to {number(estimate.high, digits)}"


def with_interval(estimate: Estimate | None, digits: int = 2, signed: bool = False) -> str:
    value = number(estimate.value if estimate else None, digits, signed)
    return f"{value} ({span})" if (span := interval(estimate, digits)) else value


def count(how_many: int, one: str, many: str | None = None) -> str:
    return f"{how_many:,} {one if how_many == 1 else many or one + 's'}"
