"""`sqa select`, the paper's section 7: rank methods by how well they tell answers from canards.

Under each method's context, the model is shown a row's answer and then its canard. For each, one
call asks for a yes or no and another for a confidence.
"""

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
from sqa_prompts.endpoints import EndpointSpec, open_endpoint
from sqa_prompts.experiments.calls import CachedEndpoint, Call
from sqa_prompts.experiments.journal import open_journal
from sqa_prompts.experiments.scoring import judging_request, read_verdict
from sqa_prompts.experiments.statistics import Clusters, Difference, Sample, paired, rank, winner
from sqa_prompts.experiments.summary import clusters_of
from sqa_prompts.prompts import Method

_REQUESTS = ("R_Jdgm", "R_Conf")
_SIDES = ("answer", "canard")
_Context = frozenset[str]  # the components of a judging prompt, with AnAw


@dataclass(frozen=True)
class Candidate:
    method: str
    gap: Difference | None  # confidence in the answer minus confidence in the canard, in points
    judgment_gap: Difference | None  # the same for the share of "yes"
    behind: Difference | None  # the leader's gap minus this one's
    statuses: dict[str, int]  # of its calls


@dataclass(frozen=True)
class Selection:
    with_passages: bool
    winner: str | None  # None if the leader is within noise of another, or is the only one
    candidates: list[Candidate]  # the widest gap first


class _Verdicts:
    """What the model said under one context."""

    def __init__(self) -> None:
        self.values: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)  # request, side
        self.statuses: Counter[str] = Counter()

    def gaps(self, request: str) -> Sample:
        answers, canards = (self.values[request, side] for side in _SIDES)
        return {id_: [answers[id_] - canards[id_]] for id_ in sorted(answers.keys() & canards)}

    def mean_gap(self, request: str, clusters: Clusters, widest: float) -> Difference | None:
        gaps = self.gaps(request)
        return paired(gaps, dict.fromkeys(gaps, (0,)), clusters, widest)


def select_method(
    instances: Sequence[Instance],
    methods: Sequence[Method | str],
    *,
    endpoint: EndpointSpec | None = None,
    out: str | os.PathLike[str] | None = None,
    constrained: bool = False,
    progress: bool = True,
) -> list[Selection]:
    """Rank the methods' contexts without passages, and then with them. Calls are saved in `out`."""
    if not (rows := [row for row in instances if row.canard]):
        raise InputError("no row has a canard, and selection compares answers with canards")
    if left_out := len(instances) - len(rows):
        logging.warning("%d of %d rows have no canard and are left out", left_out, len(instances))
    parsed = [Method.parse(each) if isinstance(each, str) else each for each in methods]
    if not parsed:
        raise InputError("there is no method to rank; give two or more")
    if len({each.library for each in parsed}) > 1:
        raise InputError("the methods must come from one library")
    contexts = {passages: _contexts(parsed, passages) for passages in (False, True)}
    judging = [
        Method(tuple(context), (request,), parsed[0].library)
        for context, request in product([*contexts[False], *contexts[True]], _REQUESTS)
    ]
    calls = (
        ((method, row, side), judging_request(method, row, getattr(row, side), constrained), 1)
        for method, row, side in product(judging, rows, _SIDES)
    )
    verdicts: dict[_Context, _Verdicts] = defaultdict(_Verdicts)

    def receive(tag: tuple[Method, Instance, str], call: Call) -> None:
        method, row, side = tag
        status, value = read_verdict(call.reply, method, constrained)
        found = verdicts[frozenset(method.context)]
        found.statuses[status] += 1
        if value is not None:
            found.values[method.requests[0], side][row.id] = value
        advance(1)

    spec, total = endpoint or EndpointSpec(), len(judging) * len(rows) * len(_SIDES)
    with ExitStack() as stack:
        opened = stack.enter_context(open_endpoint(spec))
        opened.check(judging_request(judging[0], rows[0], rows[0].answer, constrained))
        folder = Path(out or stack.enter_context(tempfile.TemporaryDirectory()))
        journal = stack.enter_context(open_journal(folder))
        advance = stack.enter_context(terminal.progress("Calls", total, show=progress))
        CachedEndpoint.online(spec, opened).complete_all(calls, journal, receive)
    return [
        _rank(passages, {name: verdicts[each] for each, name in named.items()}, clusters_of(rows))
        for passages, named in contexts.items()
    ]


def _contexts(methods: list[Method], passages: bool) -> dict[_Context, str]:
    """Return each distinct context, with or without the passage, and the name of its method."""
    named: dict[_Context, str] = {}
    for method in methods:
        removed = set() if passages else {"Pssg"}
        for name, component in method.library.components.items():
            if component.needs and removed.issuperset(component.needs):
                removed.add(name)  # it refers to the passage
        context = {*method.context, "Pssg"} - removed
        notation = str(replace(method, context=tuple(context)))
        named.setdefault(frozenset({*context, "AnAw"}), notation)
    return named


def _rank(passages: bool, verdicts: dict[str, _Verdicts], clusters: Clusters) -> Selection:
    ranks = rank({name: each.gaps("R_Conf") for name, each in verdicts.items()}, clusters)
    behind = {each.name: each.behind for each in ranks}
    candidates = [
        Candidate(
            method=name,
            gap=verdicts[name].mean_gap("R_Conf", clusters, widest=100),
            judgment_gap=verdicts[name].mean_gap("R_Jdgm", clusters, widest=1),
            behind=behind.get(name),
            statuses=dict(verdicts[name].statuses),
        )
        for name in dict.fromkeys([*behind, *verdicts])  # those without a gap come last
    ]
    return Selection(passages, winner(ranks), candidates)
