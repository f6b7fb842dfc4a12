"""Read and validate the `rcd_*` parameters of a request.

This module imports no torch, so a client can check its parameters cheaply.
"""

import difflib
import json
import reprlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

from rcd_io.errors import InputError
from vllm_rcd import __version__
from vllm_rcd.guarding.rules import VERSION, Rules, read_rules

MODES = ("linear", "delta", "prob_interp")
WEIGHTINGS = ("similarity", "uniform", "softmax")
PROBE_MARKER = "vllm-rcd-probe"
PACKED = "_rcd_packed"  # the front end's own parameter: a guard's compiled rules


@dataclass(frozen=True)
class Params:
    """What a request asks for. `store` is None if it asks only for a guard."""

    store: str | None
    alpha: float = 0.5
    tau: float = 0.7
    top_n: int | None = None
    mode: str = "linear"
    weighting: str = "similarity"
    guard: Rules | None = None


_KEYS = [f"rcd_{field.name}" for field in fields(Params)]


def read_params(
    args: Mapping[str, Any] | None,
    stores: Collection[str],
    fingerprints: dict[str, str] | None = None,
    can_guard: bool = True,
) -> Params | None:
    """Return the parameters in `vllm_xargs` or `extra_args`, or None if they ask for nothing.

    Raise InputError for an unknown or invalid one. `rcd_probe` is also answered with an InputError,
    because an error is the only way for a logits processor to send text to the client.
    """
    given = given_params(args)
    if "rcd_probe" in given:
        facts = {
            "version": __version__,
            "stores": sorted(stores),
            "fingerprints": fingerprints,
            "guard": VERSION if can_guard else None,
        }
        raise InputError(f"{PROBE_MARKER} {json.dumps(facts)}")
    values = {
        key.removeprefix("rcd_"): _read_value(key, value, stores) for key, value in given.items()
    }
    guard = values.pop("guard", None)
    if not values or values.get("alpha") == 0:
        return Params(None, guard=guard) if guard else None
    if "store" not in values:
        keys = ", ".join(f"rcd_{name}" for name in values)
        raise InputError(f"{keys} would do nothing without rcd_store")
    return Params(**values, guard=guard)


def given_params(args: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return the parameters that are meant for this plugin, misspelt ones included."""
    return {
        key: value
        for key, value in (args or {}).items()
        if str(key).lower().startswith("rcd") and value is not None
    }


def packed_guard(args: Mapping[str, Any] | None) -> bytes | None:
    """Return the rules that the front end has compiled. No client's JSON can give bytes."""
    table = (args or {}).get(PACKED)
    return table if isinstance(table, bytes) else None


def refuse_unfit_mode(params: Params, values: str) -> None:
    """Raise InputError if the mode cannot be used with a store that holds this kind of `values`.

    Corrections need `linear`, because the other modes would treat them as complete logits.
    """
    if values == "corrections" and params.mode != "linear":
        wanted = f"linear for the store {params.store}, which holds corrections"
        raise _invalid("rcd_mode", wanted, params.mode)


def _read_value(key: str, value: Any, stores: Collection[str]) -> Any:
    if isinstance(value, list | tuple) and len(value) == 1:
        value = value[0]
    match key:
        case "rcd_store":
            return _read_store(value, stores)
        case "rcd_alpha" | "rcd_tau":
            if not 0 <= (number := _to_number(value)) <= 1:
                raise _invalid(key, "a number from 0 to 1", value)
            return number
        case "rcd_top_n":
            if not ((number := _to_number(value)) >= 1 and number.is_integer()):
                raise _invalid(key, "a whole number, 1 or more", value)
            return int(number)
        case "rcd_mode":
            return _read_choice(key, value, MODES)
        case "rcd_weighting":
            return _read_choice(key, value, WEIGHTINGS)
        case "rcd_guard":
            return read_rules(value)
    close = difflib.get_close_matches(str(key)[:64].lower(), _KEYS, n=1, cutoff=0.7)
    hint = f"did you mean {close[0]}?" if close else f"known are {', '.join(_KEYS)}"
    raise InputError(f"unknown parameter {reprlib.repr(key)}; {hint}")


def _read_store(value: Any, stores: Collection[str]) -> str:
    name = str(value) if type(value) is int else value
    if not isinstance(name, str) or name not in stores:
        loaded = ", ".join(sorted(stores)) or "none is loaded; set RCD_STORES=NAME=PATH"
        raise _invalid("rcd_store", f"the name of a loaded store ({loaded})", value)
    return name


def _to_number(value: Any) -> float:
    """Return `value` as a float, or NaN if it is not a number. NaN fails every range check."""
    try:
        return float("nan") if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return float("nan")


def _read_choice(key: str, value: Any, choices: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value.strip().lower() not in choices:
        raise _invalid(key, f"one of {', '.join(choices)}", value)
    return value.strip().lower()


def _invalid(key: str, wanted: str, value: Any) -> InputError:
    return InputError(f"{key} must be {wanted}, not {reprlib.repr(value)}")
