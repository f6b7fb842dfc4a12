"""Experiments from YAML files and from presets."""

import os
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from rcd_io.errors import InputError
from rcd_io.pipes import is_pipe
from rcd_io.text import read_settings, read_yaml
from sqa_prompts.answers.asking import DEFAULT_MAX_CHARS
from sqa_prompts.answers.methods import DEFAULT_METHOD
from sqa_prompts.endpoints import EndpointSpec
from sqa_prompts.experiments.experiment import Decoding, Experiment, Judge, Threshold

_NOT_AN_EXPERIMENT = "is not an experiment file; to run a dataset, add --preset rq1 or --method"
_KEYS: dict[str, Any] = {
    "decodings": Decoding,
    "endpoints": EndpointSpec,
    "endpoint": EndpointSpec,
    "gate": Threshold,
    "judge": Judge,
}


def load_experiment(path: str | os.PathLike[str], **overrides: Any) -> Experiment:
    """Read an experiment file. Each of `overrides` replaces one of its top-level keys."""
    path = Path(path)
    if path.suffix.lower() in (".jsonl", ".csv", ".tsv", ".xlsx") or (
        str(path).partition(":")[0] == "rulebook" and not path.exists()
    ):
        raise InputError(f"{path} {_NOT_AN_EXPERIMENT}")
    stated = read_settings(path)
    if not isinstance(stated, dict):
        raise InputError(f"{path} {'is empty' if stated is None else _NOT_AN_EXPERIMENT}")
    stated = {key: value for key, value in stated.items() if value is not None}
    home = Path() if is_pipe(path) or path.match("/dev/stdin") else path.parent
    if isinstance(stated.get("folder", "."), str):
        stated["folder"] = home / os.path.expanduser(stated.get("folder", "."))  # noqa: PTH111
    return _validate(stated | overrides, f"{path}: ")


def preset_experiment(
    dataset: str | os.PathLike[str], presets: Sequence[str] | str, **settings: Any
) -> Experiment:
    """The paper's studies "rq1" to "rq4", or "all", as one experiment with their methods pooled.

    "ask" answers as `ask` does, and with its method if there is no other.
    `settings` are the keys of an experiment file; `methods` there are added to the presets'.
    """
    known = read_yaml(Path(__file__).with_name("presets.yaml"))
    names = [name.lower() for name in ([presets] if isinstance(presets, str) else presets)]
    if unknown := [name for name in names if name not in (*known, "all", "ask")]:
        listed = ", ".join([*known, "all", "ask"])
        raise InputError(f"unknown preset {unknown[0]!r}; the presets are {listed}")
    chosen = [preset for name, preset in known.items() if name in names or "all" in names]
    methods = [method for preset in chosen for method in preset["methods"]]
    stated = {
        "dataset": str(dataset),
        "methods": [*dict.fromkeys(methods), *settings.pop("methods", ())],
        "repeats": max((preset["repeats"] for preset in chosen), default=1),
    }
    return _validate(stated | {"ask": "ask" in names} | settings, "")


def _as_ask(stated: dict[str, Any]) -> dict[str, Any]:
    """Fill in the defaults of `ask`. What is malformed is left for validation to name."""

    def decoding(own: Any) -> Any:
        if not isinstance(own := own or {}, dict):
            return own
        bound = {"max_chars": DEFAULT_MAX_CHARS} if own.get("constrained", True) else {}
        return {"temperature": 0, "constrained": "auto", "guard": "auto", **bound, **own}

    if isinstance(decodings := stated.get("decodings", {"plain": {}}), dict):
        decodings = {name: decoding(own) for name, own in decodings.items()}
    return stated | {"methods": stated.get("methods") or [DEFAULT_METHOD], "decodings": decodings}


def _validate(stated: dict[str, Any], source: str) -> Experiment:
    try:
        return Experiment.model_validate(_as_ask(stated) if stated.get("ask") else stated)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the better message.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        where = ".".join(str(at + 1 if isinstance(at, int) else at) for at in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden":
            problem = _unknown_key(first["loc"])
        elif first["type"] in ("model_type", "dict_type"):
            problem = "expected keys with values, one `key: value` a line"
        raise InputError(f"{source}{where}{': ' if where else ''}{problem}") from None


def _unknown_key(place: tuple[int | str, ...]) -> str:
    sections = [_KEYS[at] for at in place[:-1] if at in _KEYS]
    keys = list((sections or [Experiment])[-1].model_fields)
    close = get_close_matches(str(place[-1]).lower(), keys, n=1)
    return "unknown key; " + (f"did you mean {close[0]}?" if close else f"use {', '.join(keys)}")
