"""An amount, and when two are the same."""

import math
from dataclasses import dataclass
from typing import Literal

Side = Literal["above", "below"]

_DAY = 86_400
# Each unit's dimension and size.
_UNITS: dict[str, dict[str, float]] = {
    "time": {
        "s": 1,
        "min": 60,
        "h": 3_600,
        "day": _DAY,
        "week": 7 * _DAY,
        "month": 30 * _DAY,
        "year": 360 * _DAY,
    },
    "length": {"mm": 0.001, "cm": 0.01, "m": 1, "km": 1_000, "inch": 0.0254, "ft": 0.3048},
    "mass": {"mcg": 1e-6, "mg": 0.001, "g": 1, "lb": 453.6, "kg": 1_000, "t": 1_000_000},
    "volume": {"ml": 0.001, "cl": 0.01, "dl": 0.1, "l": 1},
    "speed": {"km/h": 1, "mph": 1.609, "kt": 1.852, "m/s": 3.6},
    "pressure": {"mbar": 100, "kpa": 1_000, "psi": 6_894.76, "bar": 100_000, "mpa": 1_000_000},
}
SIZES = {unit: (kind, size) for kind, units in _UNITS.items() for unit, size in units.items()}
_ROUNDED = 0.025  # how far an amount may be off in another unit: 365 days, 12 months


@dataclass(frozen=True)
class Quantity:
    values: tuple[float, ...]  # all that it could mean: "1.500" has two
    value: float  # what it means in its language; NaN if that is in doubt
    unit: str  # or the word for what is counted, or ""
    words: str
    scale: str = ""  # where one unit has several: celsius, working (days), $
    side: Side | None = None  # "above" for "more than 5", "below" for "no more than 5"

    @property
    def dimension(self) -> str:
        return SIZES.get(self.unit, (self.unit,))[0]

    @property
    def is_measure(self) -> bool:
        return self.unit in SIZES or self.unit in ("%", "°", "times", "money")

    @property
    def size(self) -> float:
        """In one unit for each dimension, so that 2 g is more than 500 mg."""
        return self.value * SIZES.get(self.unit, ("", 1))[1]

    def shares_scale(self, other: "Quantity") -> bool:
        return not (self.scale and other.scale) or self.scale == other.scale

    def equals(self, other: "Quantity") -> bool:
        if not self.shares_scale(other):
            return False
        if self.unit not in SIZES or other.unit not in SIZES or self.unit == other.unit:
            return not set(self.values).isdisjoint(other.values)
        (kind, size), (other_kind, other_size) = SIZES[self.unit], SIZES[other.unit]
        return kind == other_kind and any(
            math.isclose(one * size, two * other_size, rel_tol=_ROUNDED)
            for one in self.values
            for two in other.values
        )
