"""The paper's section 7: prefer the context under which a model tells answers from canards."""

import logging
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.terminal import progress
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import EndpointSpec, Reply, open_endpoint
from sqa_prompts.experiments.journal import open_journal
from sqa_prompts.experiments.judge import judging_request, read_verdict
from sqa_prompts.experiments.source import Source
from sqa_prompts.experiments.summary import clusters_of
from sqa_prompts.metrics.intervals import Difference
from sqa_prompts.metrics.ranking import Clusters, has_winner, paired, rank
from sqa_prompts.prompts import Library, Method

_REQUESTS = ("R_Jdgm", "R_Conf")
_SIDES = ("answer", "canard")

# (context, request, side): each instance's value
_Values = dict[tuple[tuple[str, ...], str, str], dict[str, list[float]]]


@dataclass(frozen=True)
class Candidate:
    method: str
    gap: Difference | None  # confidence in the answer less confidence in the canard, in points
    judgment_gap: Difference | None  # the same for the share of "yes"
    behind: Difference | None  # the leader's gap less this one's
    statuses: dict[str, int]  # of its calls


@dataclass(frozen=True)
class Ranking:
    passages: bool
    winner: str | None  # None if the leader is within noise of another, or alone
    candidates: list[Candidate]  # widest gap first


def select_method(
    instances: Sequence[Instance],
    methods: Sequence[Method | str],
    endpoint: EndpointSpec,
    out: str | os.PathLike[str] | None = None,
    *,
    constrained: bool = False,
    show_progress: bool = False,
) -> list[Ranking]:
    """Rank the methods' contexts without passages, and with them. Calls are kept in `out`."""
    rows = _with_canards(instances)
    parsed = [Method.parse(each) if isinstance(each, str) else each for each in methods]
    if not parsed:
        raise InputError("there is no method to rank; give two or more")
    if len({each.library for each in parsed}) > 1:
        raise InputError("the methods must come from one library")
    settings = {passages: _variants(parsed, passages) for passages in (False, True)}
    library = parsed[0].library
    askings = [
        Method((*{*context, "AnAw"},), (request,), library)
        for variants in settings.values()
        for context, request in product(variants, _REQUESTS)
    ]
    values: _Values = defaultdict(dict)
    statuses: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    with ExitStack() as stack:
        opened = stack.enter_context(open_endpoint(endpoint))
        opened.check(judging_request(askings[0], rows[0], rows[0].answer, constrained))
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory()))
        journal = stack.enter_context(open_journal(folder))
        total = len(askings) * len(rows) * len(_SIDES)
        advance = stack.enter_context(progress("Calls", total, show=show_progress))

        def receive(place: tuple[Method, Instance, str], key: str, reply: Reply) -> None:
            method, row, side = place
            context = tuple(name for name in method.context if name != "AnAw")
            status, value = read_verdict(reply, method)
            statuses[context][status] += 1
            if value is not None:
                values[context, method.requests[0], side][row.id] = [value]
            advance(1)

        calls = (
            ((method, row, side), judging_request(method, row, getattr(row, side), constrained), 1)
            for method, row, side in product(askings, rows, _SIDES)
        )
        Source.online(endpoint, opened).settle(calls, journal, receive)
    clusters = clusters_of(rows)
    return [_rank(on, variants, values, statuses, clusters) for on, variants in settings.items()]


def _with_canards(instances: Sequence[Instance]) -> list[Instance]:
    rows = [instance for instance in instances if instance.canard]
    if not rows:
        raise InputError("no row has a canard, and selection compares answers with canards")
    if left_out := len(instances) - len(rows):
        logging.warning("%d of %d rows have no canard and are left out", left_out, len(instances))
    return rows


def _variants(methods: list[Method], passages: bool) -> dict[tuple[str, ...], str]:
    """Each distinct context once the passage is put in or taken out, with its method's name."""
    variants: dict[tuple[str, ...], str] = {}
    for method in methods:
        context = {*method.context, "Pssg"} - {"AnAw"}
        if not passages:
            context = _without_passage(context, method.library)
        variant = Method((*context, *{"AnAw"} & {*method.context}), method.requests, method.library)
        variants.setdefault(tuple(name for name in variant.context if name != "AnAw"), str(variant))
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
    variants: dict[tuple[str, ...], str],
    values: _Values,
    statuses: dict[tuple[str, ...], Counter[str]],
    clusters: Clusters,
) -> Ranking:
    gaps = {}
    for context, name in variants.items():
        answers, canards = (values[context, "R_Conf", side] for side in _SIDES)
        gaps[name] = {id_: [answers[id_][0] - canards[id_][0]] for id_ in answers.keys() & canards}
    ranks = rank(gaps, clusters)
    behind = {each.name: each.behind for each in ranks}
    candidates = {}
    for context, name in variants.items():
        judgment, gap = (
            paired(values[context, asked, "answer"], values[context, asked, "canard"], clusters)
            for asked in _REQUESTS
        )
        candidates[name] = Candidate(name, gap, judgment, behind.get(name), dict(statuses[context]))
    order = dict.fromkeys([*behind, *candidates])
    winner = ranks[0].name if has_winner(ranks) else None
    return Ranking(passages, winner, [candidates[name] for name in order])
