"""A calibration as it is stored."""

import os
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rcd_io.errors import InputError
from rcd_io.json_lines import parse_json
from rcd_io.text import read_text, require_version
from sqa_prompts.calibration.signals import Signal

CALIBRATION = "calibration.json"


class Calibration(BaseModel):
    """With `confidence`, at most `risk` of the answers that it accepts are wrong."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format: Literal["sqa-calibration"] = "sqa-calibration"
    version: Literal[1, 2] = 2
    risk: float = Field(gt=0, lt=1)
    confidence: float = Field(gt=0, lt=1)
    signal: Signal | None  # None if the labels are too few to promise the risk
    threshold: float | None

    # What it was made for.
    procedure: str | None = None  # of `sqa ask`; None if the run made one call for each question
    arm: str
    arms: int  # in the run
    model: str
    method: str
    guarded: bool
    enforced: bool | None = None  # False with --no-guard; version 1 lacks these three
    constrained: bool | None = None
    meaning: bool | str | None = None
    store: str | None
    store_fingerprint: str | None
    alpha: float | None
    tau: float | None
    top_n: int | None = None
    mode: str | None = None
    weighting: str | None = None
    indexed: bool  # the run's passages came from an index

    # What it rests on.
    dataset: str
    signals: tuple[Signal, ...]  # those that were tried
    questions: int
    eligible: int  # those that pass the check
    eligible_wrong: int | None = None
    accepted: int
    wrong: int  # of those accepted
    coverage: float
    reviewed: int  # labels of eligible answers that a person has confirmed or changed
    caveats: tuple[str, ...]

    lowest_risk: float | None
    more_answers: int | None  # accepted ones that `risk` still takes, if all are right
    more_questions: int | None  # the same, if they go like those labelled


def load_calibration(path: str | os.PathLike[str]) -> Calibration:
    """Read a calibration file, or the one in a run folder."""
    file = Path(path)
    if file.is_dir() and not (file := file / CALIBRATION).exists():
        raise InputError(f"{path} holds no {CALIBRATION}; `sqa calibrate {path}` writes it")
    stored = parse_json(read_text(file), str(file))
    if not isinstance(stored, dict) or stored.get("format") != "sqa-calibration":
        raise InputError(f"{file} was not written by `sqa calibrate`")
    if stored.get("version") != 1:
        require_version(stored.get("version"), 2, file)
    try:
        return Calibration.model_validate(stored)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{file} is damaged: {first['loc'][0]}: {first['msg']}") from None
