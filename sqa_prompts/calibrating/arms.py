"""Which arm of a run is calibrated. Scores have no say, as that would weaken the promise."""

from contextlib import suppress

from rcd_io.errors import InputError
from sqa_prompts.answers.methods import DEFAULT_METHOD
from sqa_prompts.experiments.run import Arm, Run
from sqa_prompts.prompts import Method


def choose_arm(run: Run, wanted: str | None) -> Arm:
    """By its number, name, method, decoding or endpoint; else the one most like `sqa ask`."""
    if wanted is None:
        return max(run.arms, key=_likeness)
    with suppress(InputError):
        wanted = str(Method.parse(wanted))
    named = [arm for n, arm in enumerate(run.arms, 1) if wanted in (str(n), arm.name)] or [
        arm for arm in run.arms if wanted in (arm.method, arm.decoding, arm.endpoint)
    ]
    if len(named) != 1:
        listed = "; ".join(f"{n}: {arm.name}" for n, arm in enumerate(run.arms, 1))
        raise InputError(f"--arm {wanted!r} names {len(named)} arms, not one; they are {listed}")
    return named[0]


def is_greedy(arm: Arm) -> bool:
    """A model that takes no temperature is sampled by `ask` too."""
    return not arm.sent.get("temperature")


def _likeness(arm: Arm) -> tuple[bool, ...]:
    usual = arm.method == str(Method.parse(DEFAULT_METHOD))
    return "Pssg" in arm.context, is_greedy(arm), arm.guarded, usual, arm.store is None
