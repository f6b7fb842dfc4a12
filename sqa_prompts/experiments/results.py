"""A finished run, and its two files: run.json, and results.jsonl with a line for each result."""

import json
import os
from dataclasses import dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import TypeAdapter, ValidationError, model_validator
from pydantic_core import to_json

from rcd_io.errors import InputError
from rcd_io.files import atomic_file, sync
from rcd_io.limits import refuse_above
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Reply
from sqa_prompts.experiments.calls import Identity
from sqa_prompts.experiments.experiment import Threshold
from sqa_prompts.experiments.journal import JOURNAL, bounded_lines, check_format

Status = Literal["ok", "unparsed", "cut_off", "filtered", "too_long", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)
MANIFEST = "run.json"
RESULTS = "results.jsonl"
BASELINE = "copy the passage"  # the name of the baseline's arm
_FORMAT = "sqa-run"
_MAX_MANIFEST_BYTES = 1_000_000_000  # it holds the passages twice
_MAX_NOTES = 10  # notes, and model names, that are kept for an arm


@dataclass(slots=True)
class Result:
    """One reply, read and scored. Only an `ok` reply has an answer and scores.

    A metric that does not apply to the row is absent from `scores`. None there means that it
    applies but has no value, as when a judge's reply cannot be read.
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
    call: str | None = None  # the journal's key of its last call
    # The rest is set only in a run with `ask`.
    delivered: dict[str, Any] | None = None  # what `sqa ask --json` prints
    eligible: bool | None = None  # whether a calibration could accept it
    passages: list[str] = field(default_factory=list)  # those that it cites from an index

    @property
    def stated(self) -> str:
        """The answer, or "" for an abstention, so that "I cannot answer" is no prohibition."""
        return "" if self.abstained else self.answer or ""

    def with_own_passages(self, row: Instance) -> Instance:
        """Return the row with the passages that this answer cites, if it cites any."""
        return replace(row, passages=tuple(self.passages)) if self.passages else row


@dataclass
class Arm:
    """One combination of endpoint, method and decoding, as it ran."""

    name: str
    endpoint: str
    method: str
    decoding: str
    context: tuple[str, ...]
    requests: tuple[str, ...]
    constrained: bool
    prompt: str  # for the first row
    sent: dict[str, Any] = field(default_factory=dict)  # the settings that the endpoint was sent
    notes: list[str] = field(default_factory=list)
    guarded: bool = False
    enforced: bool | None = None  # with `ask`: an answer that fails the check is withheld
    store: str | None = None
    served_by: list[str] = field(default_factory=list)  # the models that its replies name

    def record(self, reply: Reply, with_settings: bool = True) -> None:
        """Keep the reply's model and notes, and those of its settings that all calls share."""
        model = reply.served_by.get("model")
        for kept, values in ((self.served_by, [model] if model else []), (self.notes, reply.notes)):
            for value in values:
                if value not in kept and len(kept) < _MAX_NOTES:
                    kept[:] = sorted([*kept, value])
        if with_settings and reply.status == "ok":
            self.sent = {name: value for name, value in reply.sent.items() if name != "seed"}
            xargs = self.sent.pop("vllm_xargs", {})
            if xargs := {name: value for name, value in xargs.items() if name != "rcd_guard"}:
                self.sent["vllm_xargs"] = xargs


@dataclass
class Run:
    """An experiment's arms, rows and results."""

    dataset: str
    repeats: int
    metrics: list[str]  # the first one ranks the arms
    keywords: dict[str, list[str]]
    endpoints: dict[str, Identity]
    judge: Identity | None
    arms: list[Arm]
    gate: list[Threshold]
    instances: list[Instance]
    baseline: list[Result]
    results: list[Result] = field(default_factory=list)
    indexed: bool = False  # the instances' passages were found by a search
    procedure: str | None = None  # the `procedure_id` of `sqa ask`, if it made the answers
    meaning: bool | str | None = None  # the `meaning` setting of `sqa ask`, likewise

    @model_validator(mode="after")
    def _check_references(self) -> Self:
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


def write_run(run: Run, folder: Path) -> None:
    """Write both files in full before either replaces that of an earlier run.

    run.json is removed while results.jsonl changes, so it never describes another run's results.
    """
    # A reader of version 1 would mistake the answers of `ask` for single replies.
    header = {"format": _FORMAT, "version": 1 if run.procedure is None else 2}
    manifest = header | _RUN.dump_python(run, mode="json", exclude={"results"})
    with atomic_file(folder / MANIFEST) as manifest_file:
        manifest_file.write(to_json(manifest, indent=1) + b"\n")
        sync(manifest_file)
        with atomic_file(folder / RESULTS) as file:
            file.writelines(_RESULT.dump_json(result) + b"\n" for result in run.results)
            sync(file)
            (folder / MANIFEST).unlink(missing_ok=True)


def load_run(folder: str | os.PathLike[str]) -> Run:
    """Return the run that `sqa run` saved in `folder`."""
    run, path = read_manifest(Path(folder)), Path(folder) / RESULTS
    run.results = []
    with path.open("rb") as file:
        for number, line in enumerate(bounded_lines(file), 1):
            try:
                run.results.append(_RESULT.validate_json(line))
            except ValidationError as error:
                raise _damaged(f"{path}, line {number},", error) from None
    names, ids = [arm.name for arm in run.arms], [row.id for row in run.instances]
    found = {(result.arm, result.id, result.repeat) for result in run.results}
    if len(run.results) != len(names) * len(ids) * run.repeats or not found.issuperset(
        product(names, ids, range(1, run.repeats + 1))
    ):
        raise InputError(f"{path} does not match {MANIFEST}; `sqa run` writes both again")
    return run


def read_manifest(folder: Path) -> Run:
    """Return the folder's run without its results."""
    path = folder / MANIFEST
    if not path.exists():
        if (folder / JOURNAL).exists():
            raise InputError(f"the run in {folder} has not finished; the same `sqa run` resumes it")
        raise InputError(f"{folder} holds no run; give the --out folder of `sqa run`")
    refuse_above(path.stat().st_size, _MAX_MANIFEST_BYTES, "bytes", str(path))
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is damaged: {error}") from None
    check_format(manifest, _FORMAT, path, latest=2)
    try:
        return _RUN.validate_python(manifest)
    except ValidationError as error:
        raise _damaged(str(path), error) from None


def refuse_foreign_files(folder: Path) -> None:
    """Raise InputError if a run would overwrite files that no run wrote."""
    for name in (MANIFEST, RESULTS, "report.html", "figures", "tables"):
        if (folder / name).exists() and not (folder / JOURNAL).exists():
            raise InputError(f"{folder} holds {name} but no {JOURNAL}; choose another folder")


def mixed_models(run: Run) -> dict[str, list[str]]:
    """Return the endpoints whose replies name more than one model, with those models."""
    named = {
        name: sorted({model for arm in run.arms if arm.endpoint == name for model in arm.served_by})
        for name in run.endpoints
    }
    return {name: models for name, models in named.items() if len(models) > 1}


def _damaged(where: str, error: ValidationError) -> InputError:
    first = error.errors()[0]
    problem = first["msg"].removeprefix("Value error, ")
    return InputError(f"{where} is damaged: {': '.join([*map(str, first['loc']), problem])}")
