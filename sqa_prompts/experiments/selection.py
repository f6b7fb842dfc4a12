"""The paper's section 7: prefer the context under which a model tells answers from canards."""

import logging
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path

from rcd_io import terminal
from rcd_io.errors import InputError
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import EndpointSpec, Reply, open_endpoint
from sqa_prompts.experiments.calls import Source
from sqa_prompts.experiments.journal import Journal, open_journal
from sqa_prompts.experiments.scoring import judging_request, read_verdict
from sqa_prompts.experiments.statistics import (
    Clusters,
    Difference,
    Sample,
    has_winner,
    mean_gap,
    rank,
)
from sqa_prompts.experiments.summary import clusters_of
from sqa_prompts.prompts import Library, Method

_REQUESTS = ("R_Jdgm", "R_Conf")
_SIDES = ("answer", "canard")

_Context = frozenset[str]  # with AnAw


@dataclass(frozen=True)
class Candidate:
    method: str
    gap: Difference | None  # confidence in the answer less confidence in the canard, in points
    judgment_gap: Difference | None  # the same for the share of "yes"
    behind: Difference | None  # the leader's gap less this one's
    statuses: dict[str, int]  # of its calls


@dataclass(frozen=True)
class Selection:
    with_passages: bool
    winner: str | None  # None if the leader is within noise of another, or alone
    candidates: list[Candidate]  # widest gap first


class _Verdicts:
    """What the model said under one context."""

    def __init__(self) -> None:
        self.values: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        self.statuses: Counter[str] = Counter()

    def gaps(self, request: str) -> Sample:
        answers, canards = (self.values[request, side] for side in _SIDES)
        return {id_: [answers[id_] - canards[id_]] for id_ in sorted(answers.keys() & canards)}


def select_method(
    instances: Sequence[Instance],
    methods: Sequence[Method | str],
    *,
    endpoint: EndpointSpec | None = None,
    out: str | os.PathLike[str] | None = None,
    constrained: bool = False,
    progress: bool = True,
) -> list[Selection]:
    """Rank the methods' contexts without passages, and with them. Calls are kept in `out`."""
    rows, endpoint = _with_canards(instances), endpoint or EndpointSpec()
    parsed = [Method.parse(each) if isinstance(each, str) else each for each in methods]
    if not parsed:
        raise InputError("there is no method to rank; give two or more")
    if len({each.library for each in parsed}) > 1:
        raise InputError("the methods must come from one library")
    settings = {passages: _variants(parsed, passages) for passages in (False, True)}
    library = parsed[0].library
    askings = [
        Method(tuple(context), (request,), library)
        for variants in settings.values()
        for context, request in product(variants, _REQUESTS)
    ]
    with ExitStack() as stack:
        opened = stack.enter_context(open_endpoint(endpoint))
        opened.check(judging_request(askings[0], rows[0], rows[0].answer, constrained))
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory()))
        journal = stack.enter_context(open_journal(folder))
        source = Source.online(endpoint, opened)
        verdicts = _ask(askings, rows, constrained, source, journal, progress)
    return [_rank(on, variants, verdicts, clusters_of(rows)) for on, variants in settings.items()]


def _ask(
    askings: list[Method],
    rows: list[Instance],
    constrained: bool,
    source: Source,
    journal: Journal,
    progress: bool,
) -> dict[_Context, _Verdicts]:
    verdicts: dict[_Context, _Verdicts] = defaultdict(_Verdicts)
    calls = (
        ((method, row, side), judging_request(method, row, getattr(row, side), constrained), 1)
        for method, row, side in product(askings, rows, _SIDES)
    )
    with terminal.progress(
        "Calls", len(askings) * len(rows) * len(_SIDES), show=progress
    ) as advance:

        def receive(place: tuple[Method, Instance, str], key: str, reply: Reply) -> None:
            method, row, side = place
            status, value = read_verdict(reply, method, constrained)
            found = verdicts[frozenset(method.context)]
            found.statuses[status] += 1
            if value is not None:
                found.values[method.requests[0], side][row.id] = value
            advance(1)

        source.settle(calls, journal, receive)
    return verdicts


def _with_canards(instances: Sequence[Instance]) -> list[Instance]:
    rows = [instance for instance in instances if instance.canard]
    if not rows:
        raise InputError("no row has a canard, and selection compares answers with canards")
    if left_out := len(instances) - len(rows):
        logging.warning("%d of %d rows have no canard and are left out", left_out, len(instances))
    return rows


def _variants(methods: list[Method], passages: bool) -> dict[_Context, str]:
    """Each distinct context once the passage is put in or taken out, with its method's name."""
    variants: dict[_Context, str] = {}
    for method in methods:
        context = {*method.context, "Pssg"}
        if not passages:
            context = _without_passage(context, method.library)
        name = str(replace(method, context=tuple(context)))
        variants.setdefault(frozenset({*context, "AnAw"}), name)
    return variants


def _without_passage(context: set[str], library: Library) -> set[str]:
    """What refers to the passage goes with it."""
    gone = {"Pssg"}
    for name, component in library.components.items():
        if component.needs and gone.issuperset(component.needs):
            gone.add(name)
    return context - gone


def _rank(
    passages: bool,
    variants: dict[_Context, str],
    verdicts: dict[_Context, _Verdicts],
    clusters: Clusters,
) -> Selection:
    said = {name: verdicts[context] for context, name in variants.items()}
    ranks = rank({name: each.gaps("R_Conf") for name, each in said.items()}, clusters)
    behind = {each.name: each.behind for each in ranks}
    candidates = [
        Candidate(
            method=name,
            gap=mean_gap(said[name].gaps("R_Conf"), clusters, widest=100),
            judgment_gap=mean_gap(said[name].gaps("R_Jdgm"), clusters, widest=1),
            behind=behind.get(name),
            statuses=dict(said[name].statuses),
        )
        for name in dict.fromkeys([*behind, *said])  # those with no gap come last
    ]
    return Selection(passages, ranks[0].name if has_winner(ranks) else None, candidates)
