"""Spot checks, the threshold that is fitted on them, and error and coverage over time.

The owner's queue holds the answers that look wrong, so its labels would bias a threshold. Spot
checks are drawn at random instead, and none can be skipped.
"""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, timedelta

from sqa_prompts.answers.acceptance import SIGNALS, Signal, Signals
from sqa_prompts.calibration.risk import choose_cut, curves, lowest_risk, more_answers
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.turns import Turn, find_turns

CONFIDENCE = 0.95
DAYS = 90  # older answers are not drawn, and leave the sample
_DAILY, _WEEKS = 21, 26  # the history is by day if it is this short, and otherwise by week
_RECENT = "eligible AND setup = ?1 AND asked > ?2"


@dataclass(frozen=True)
class Threshold:
    """With probability `CONFIDENCE`, at most `risk` of the answers that reach it are wrong."""

    made: float
    setup: str
    risk: float
    signal: Signal | None
    threshold: float | None
    sample: int
    accepted: int
    wrong: int


@dataclass(frozen=True)
class Shortfall:
    """Why the sample cannot promise a risk."""

    sample: int
    lowest_risk: float | None
    more_answers: int | None  # that are needed, if all are right


@dataclass(frozen=True)
class Period:
    start: date
    asked: int
    answered: int
    checked: int  # the spot checks among the answers that were given
    wrong: int

    @property
    def coverage(self) -> float:
        return self.answered / self.asked

    @property
    def error(self) -> float | None:
        return self.wrong / self.checked if self.checked else None


def in_force(database: Database, setup: str | None) -> Threshold | None:
    """Return the latest threshold for this model and these prompts, unless it was turned off."""
    row = database.row("SELECT * FROM calibrations WHERE setup = ? ORDER BY made DESC", setup)
    return Threshold(**row) if row and row["signal"] else None


def turn_off(database: Database, setup: str) -> None:
    database.insert("calibrations", **vars(Threshold(time.time(), setup, 0, None, None, 0, 0, 0)))


def latest_setup(database: Database) -> str | None:
    return database.value(
        "SELECT setup FROM turns WHERE setup NOT NULL ORDER BY asked DESC LIMIT 1"
    )


def next_check(database: Database, setup: str, score: Callable[[Turn], float]) -> Turn | None:
    """Return the drawn answer that waits for a label. If there is none, draw until one needs it.

    Each question is drawn once, with its first answer. `score` gives its retrieval score.
    """
    since = _since()
    while True:
        with database.transaction():
            waiting = f"{_RECENT} AND drawn NOT NULL AND correct IS NULL"
            if found := find_turns(database, waiting, setup, since):
                return found[0]
            drawn = database.row(
                f"""SELECT id, min(asked) FROM turns WHERE {_RECENT}
                    GROUP BY wording HAVING count(drawn) = 0 ORDER BY random() LIMIT 1""",
                setup,
                since,
            )
            if drawn is None:
                return None
            database.update("turns", drawn["id"], drawn=time.time())
            [turn] = find_turns(database, "id = ?", drawn["id"])
        database.update("turns", turn.id, retrieval=score(turn))


def sample(database: Database, setup: str) -> list[Turn]:
    return find_turns(
        database, f"{_RECENT} AND drawn NOT NULL AND correct NOT NULL", setup, _since()
    )


def recalibrate(database: Database, setup: str, risk: float) -> Threshold | Shortfall:
    """Fit a threshold on the sample. If none keeps the risk, the one in force stays."""
    labelled = [
        (Signals(True, each.proposed.answer.confidence, None, each.retrieval), bool(each.correct))
        for each in sample(database, setup)
    ]
    known = [s for s in SIGNALS if any(signals.value(s) is not None for signals, _ in labelled)]
    found = curves(labelled, known)
    if not labelled or not (cut := choose_cut(found, risk, CONFIDENCE)):
        lowest = lowest_risk(found, CONFIDENCE) if labelled else None
        return Shortfall(len(labelled), lowest, more_answers(found, risk, CONFIDENCE))
    made = Threshold(
        time.time(), setup, risk, cut.signal, cut.threshold, len(labelled), cut.accepted, cut.wrong
    )
    database.insert("calibrations", **vars(made))
    return made


def history(database: Database) -> tuple[list[Period], str]:
    """Return the periods in which questions were asked, and "day" or "week"."""
    rows = database.rows(
        """SELECT date(asked, 'unixepoch', 'localtime') AS day, count(*) AS asked,
               total(outcome IN ('answered', 'approved')) AS answered,
               total(outcome = 'answered' AND drawn NOT NULL AND correct NOT NULL) AS checked,
               total(outcome = 'answered' AND drawn NOT NULL AND correct = 0) AS wrong
           FROM turns WHERE channel != 'reply' AND outcome != 'failed' AND asked > ?
           GROUP BY day ORDER BY day""",
        time.time() - _WEEKS * 7 * 86_400,
    )
    days = [date.fromisoformat(row["day"]) for row in rows]
    is_daily = not days or (days[-1] - days[0]).days < _DAILY
    totals: dict[date, Counter[str]] = {}
    for day, row in zip(days, rows, strict=True):
        start = day if is_daily else day - timedelta(day.weekday())
        counts = {name: int(row[name]) for name in ("asked", "answered", "checked", "wrong")}
        totals.setdefault(start, Counter()).update(counts)
    return [Period(start, **counts) for start, counts in totals.items()], (
        "day" if is_daily else "week"
    )


def _since() -> float:
    return time.time() - DAYS * 86_400
