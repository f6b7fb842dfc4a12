"""A calibration as `ask` applies it: to the settings that it was made for, and no others."""

import logging
from pathlib import Path

from rcd_io.errors import InputError
from sqa_prompts.calibration.calibration import Calibration
from sqa_prompts.calibration.signals import Signals
from sqa_prompts.endpoints.request import SHAPING
from sqa_prompts.prompts import Method

_UNSEARCHED = (
    "The run was given its passages, so the promise leaves out the search's errors; "
    "run with --index or --docs."
)


def accepts(calibration: Calibration, signals: Signals) -> bool:
    if calibration.signal is None or calibration.threshold is None:
        return False
    return signals.reach(calibration.signal, calibration.threshold)


def require_promise(made: Calibration, procedure: str) -> None:
    """Raise InputError unless it promises something about this procedure of `ask`."""
    if made.procedure != procedure:
        raise InputError(
            "the calibration was not fitted on the answers that this release of `sqa ask` gives, "
            "so its promise does not hold; repeat `sqa run` with --preset ask, then `sqa calibrate`"
        )
    if made.signal is None:
        raise InputError(
            f"the calibration could not promise a risk of {100 * made.risk:g}%, so it accepts "
            "nothing; label more answers, or calibrate for a higher --risk"
        )


def require_fit(
    made: Calibration,
    *,
    procedure: str,
    model: str,
    method: Method | str,
    enforced: bool,
    guarded: bool,
    constrained: bool,
    meaning: bool | str,
    store: str | None,
    store_fingerprint: str | None = None,
    indexed: bool = False,
    **shaping: float | str | None,
) -> None:
    """Raise InputError unless it was made for these settings. Its caveats are logged."""
    require_promise(made, procedure)
    # A store's content tells more than its name, which is a path in process.
    by_content = store is not None and store_fingerprint is not None
    renamed = by_content and store_fingerprint == made.store_fingerprint
    same_store = renamed or _same_path(made.store, store)
    for what, ours, theirs in (
        ("the model", made.model, made.model if _same_path(made.model, model) else model),
        ("the method", made.method, str(method)),
        ("the guard", made.enforced, enforced),
        ("guarded decoding", made.guarded, guarded),
        ("the format constraint", made.constrained, constrained),
        ("the check of meaning", made.meaning, meaning),
        ("the store", made.store, made.store if same_store else store),
        *((name, getattr(made, name), shaping.get(name)) for name in SHAPING),
    ):
        if ours != theirs:
            raise InputError(
                f"the calibration was made with {what} {_shown(ours)}, not {_shown(theirs)}; "
                "use the same, or run and calibrate again"
            )
    if by_content and not renamed:
        raise InputError(f"the store {store} has changed since the calibration; calibrate again")
    if made.signal == "retrieval" and not indexed:
        raise InputError("the calibration goes by the retrieval score, so it needs an index")
    for caveat in (*made.caveats, *[_UNSEARCHED] * (indexed and not made.indexed)):
        logging.warning("calibration: %s", caveat)


def _shown(value: object) -> object:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unset" if value is None else value


def _same_path(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return False
    return Path(first).exists() and Path(first).resolve() == Path(second).resolve()
