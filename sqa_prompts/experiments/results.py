"""A finished run, and the two files that hold it."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import TypeAdapter, ValidationError, model_validator
from pydantic_core import to_json

from rcd_io.errors import InputError
from rcd_io.files import atomic_file, sync
from rcd_io.limits import refuse_above
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.calls import Identity
from sqa_prompts.experiments.experiment import Threshold
from sqa_prompts.experiments.journal import JOURNAL, check_mark, mark, stored_lines

# One reply, read and scored: a line of results.jsonl.

Status = Literal["ok", "unparsed", "cut_off", "filtered", "too_long", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)


@dataclass(slots=True)
class Result:
    """Only an `ok` reply has an answer and scores.

    A metric that does not apply to the instance is absent from `scores`. None there means that it
    applies and could not be had, as when a judge's reply cannot be read.
    """

    id: str
    arm: str
    endpoint: str = ""
    method: str = ""
    decoding: str = ""
    repeat: int = 1
    status: Status = "ok"
    answer: str | None = None
    abstained: bool = False
    confidence: float | None = None
    logprob_confidence: float | None = None
    explanation: str | None = None
    force: str | None = None  # this and the next two come with the check metric
    verdict: str | None = None
    findings: list[dict[str, Any]] = field(default_factory=list)
    scores: dict[str, float | None] = field(default_factory=dict)
    canard_scores: dict[str, float | None] = field(default_factory=dict)
    judge_status: Status | None = None
    response: str = ""
    error: str | None = None
    call: str | None = None  # its key in the journal; of several, the last
    # The rest is set where the run answers as `ask` does.
    delivered: dict[str, Any] | None = None  # what `sqa ask --json` prints
    eligible: bool | None = None  # whether a calibration could accept it
    passages: list[str] = field(default_factory=list)  # those that it cites from an index

    def rests_on(self, instance: Instance) -> Instance:
        """Return the row with the passages that this answer was given from."""
        return replace(instance, passages=tuple(self.passages)) if self.passages else instance

    @property
    def stated(self) -> str:
        """The answer, or "" for an abstention: "I cannot answer that" states no rule's force."""
        return "" if self.abstained else self.answer or ""


MANIFEST = "run.json"
RESULTS = "results.jsonl"
BASELINE = "copy the passage"
_KIND = "sqa-run"
_MOST_BYTES = 1_000_000_000  # of run.json, which holds the passages twice


@dataclass
class Arm:
    """One endpoint, method and decoding."""

    name: str
    endpoint: str
    method: str
    decoding: str
    context: tuple[str, ...]
    requests: tuple[str, ...]
    constrained: bool
    prompt: str  # for the first instance
    sent: dict[str, Any] = field(default_factory=dict)  # the settings that the endpoint was sent
    notes: list[str] = field(default_factory=list)
    guarded: bool = False
    enforced: bool | None = None  # as `ask`: an answer that fails the check is not given
    store: str | None = None
    served_by: list[str] = field(default_factory=list)  # the models that its replies name


@dataclass
class Run:
    dataset: str
    repeats: int
    metrics: list[str]  # the first one ranks
    keywords: dict[str, list[str]]
    endpoints: dict[str, Identity]
    judge: Identity | None
    arms: list[Arm]
    gate: list[Threshold]
    instances: list[Instance]
    baseline: list[Result]
    results: list[Result] = field(default_factory=list)
    indexed: bool = False  # the instances' passages are those that a search found
    procedure: str | None = None  # that of `sqa ask`, if the answers were made by it
    meaning: bool | str | None = None  # the setting of that procedure's check

    @model_validator(mode="after")
    def _refuse_loose_ends(self) -> Self:
        if not (self.metrics and self.arms and self.instances):
            raise ValueError("it has no metrics, no arms or no instances")
        if not all(phrase.strip() for phrases in self.keywords.values() for phrase in phrases):
            raise ValueError("one of its keywords is empty")
        for kind, named, known in (
            ("metric", {rule.metric for rule in self.gate}, self.metrics),
            ("endpoint", {arm.endpoint for arm in self.arms}, self.endpoints),
            ("instance", {each.id for each in self.baseline}, [i.id for i in self.instances]),
        ):
            if unknown := named.difference(known):
                raise ValueError(f"it refers to no known {kind}: {min(unknown)!r}")
        return self


_RUN, _RESULT = TypeAdapter(Run), TypeAdapter(Result)


def mixed_models(run: Run) -> dict[str, list[str]]:
    """The endpoints whose replies name more than one model, with those models."""
    named = {
        name: sorted({model for arm in run.arms if arm.endpoint == name for model in arm.served_by})
        for name in run.endpoints
    }
    return {name: models for name, models in named.items() if len(models) > 1}


def write_run(run: Run, folder: Path) -> None:
    """Both files are written in full before either replaces the earlier run's.

    run.json is away while the results change, so it never describes another run's results.
    """
    # A reader of version 1 would take the answers of `ask` for first replies.
    version = 1 if run.procedure is None else 2
    manifest = mark(_KIND, version) | _RUN.dump_python(run, mode="json", exclude={"results"})
    with atomic_file(folder / MANIFEST) as manifest_file:
        manifest_file.write(to_json(manifest, indent=1) + b"\n")
        sync(manifest_file)
        with atomic_file(folder / RESULTS) as file:
            file.writelines(_RESULT.dump_json(result) + b"\n" for result in run.results)
            sync(file)
            (folder / MANIFEST).unlink(missing_ok=True)


def load_run(folder: str | os.PathLike[str]) -> Run:
    """The run that `sqa run` left in `folder`."""
    run = read_manifest(Path(folder))
    path = Path(folder) / RESULTS
    run.results = list(_read_results(path))
    cells = {(result.arm, result.id, result.repeat) for result in run.results}
    planned = len(run.arms) * len(run.instances) * run.repeats
    if len(run.results) != planned or not cells.issuperset(
        (arm.name, instance.id, repeat)
        for arm in run.arms
        for instance in run.instances
        for repeat in range(1, run.repeats + 1)
    ):
        raise InputError(f"{path} does not match {MANIFEST}; `sqa run` writes both again")
    return run


def read_manifest(folder: Path) -> Run:
    path = folder / MANIFEST
    if not path.exists():
        if (folder / JOURNAL).exists():
            raise InputError(f"the run in {folder} has not finished; the same `sqa run` resumes it")
        raise InputError(f"{folder} holds no run; give the --out folder of `sqa run`")
    refuse_above(path.stat().st_size, _MOST_BYTES, "bytes", str(path))
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    check_mark(manifest, _KIND, path, latest=2)
    try:
        return _RUN.validate_python(manifest)
    except ValidationError as error:
        raise _damaged(str(path), error) from None


def refuse_foreign_files(folder: Path) -> None:
    for name in (MANIFEST, RESULTS, "report.html", "figures", "tables"):
        if (folder / name).exists() and not (folder / JOURNAL).exists():
            raise InputError(f"{folder} holds {name} but no {JOURNAL}; choose another folder")


def _read_results(path: Path) -> Iterator[Result]:
    with path.open("rb") as file:
        for number, line in enumerate(stored_lines(file), 1):
            try:
                yield _RESULT.validate_json(line)
            except ValidationError as error:
                raise _damaged(f"{path}, line {number},", error) from None


def _damaged(where: str, error: ValidationError) -> InputError:
    first = error.errors()[0]
    problem = first["msg"].removeprefix("Value error, ")
    return InputError(f"{where} is damaged: {': '.join([*map(str, first['loc']), problem])}")
