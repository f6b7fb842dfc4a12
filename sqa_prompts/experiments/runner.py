"""Run an experiment: call, then read and score what the journal holds."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import Path

from rcd_io import terminal
from rcd_io.errors import InputError, name_of
from sqa_prompts.answers.acceptance import is_eligible, procedure_id
from sqa_prompts.answers.answer import Answer, Procedure, Question
from sqa_prompts.answers.asking import Complete, with_constraint
from sqa_prompts.answers.pipeline import answer_question
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import EndpointSpec, Reply, Request, TokenCount, open_endpoint
from sqa_prompts.experiments.calls import Exchange, Identity, NotSaved, Source, spec_digest
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.journal import Journal, open_journal, peek_journal
from sqa_prompts.experiments.plan import (
    Cell,
    Place,
    Plan,
    abilities,
    check_after,
    check_before,
    grounds_of,
    seeded,
)
from sqa_prompts.experiments.results import (
    Arm,
    Result,
    Run,
    read_manifest,
    refuse_foreign_files,
    write_run,
)
from sqa_prompts.experiments.scoring import (
    copy_the_passage,
    declined,
    judge_method,
    judge_results,
    judging_request,
    read_reply,
    score,
)

# The arms of a run with `ask: true`, which answer by the procedure of `sqa ask`.


@dataclass(frozen=True)
class Asking:
    """One question in one arm. It is a `Conversation` for `Source.converse`."""

    plan: Plan
    model: str
    cell: Cell
    instance: Instance
    repeat: int

    def __call__(self, complete: Complete) -> tuple[Answer, bool]:
        """Return the answer, and whether a calibration could accept it."""
        plan, row = self.plan, self.instance
        procedure = Procedure(
            complete=complete,
            model=self.model,
            method=self.cell.method,
            settings=self._settings(),
            lexicon=plan.lexicon,
            enforce=self.cell.enforced,
            steer=self.cell.guarded,
            meaning=plan.experiment.meaning,
            index=plan.index,
        )
        question = Question(row.question, () if plan.index else row.passages, row.id)
        answer = answer_question(question, procedure)
        return answer, is_eligible(answer, procedure)

    def is_wording(self, request: Request) -> bool:
        """Whether this call words the answer. Only such calls have the arm's decoding."""
        return replace(request, messages=(), guard=None) == self._settings()

    def result(self, answer: Answer, eligible: bool, calls: Sequence[Exchange]) -> Result:
        """Return the scored result. If a call failed it is `failed`, even where `ask` quotes."""
        cell, row, plan = self.cell, self.instance, self.plan
        result = Result(row.id, cell.name, cell.endpoint, cell.notation, cell.decoding, self.repeat)
        text = json.dumps(asdict(answer), ensure_ascii=False)
        result.delivered = given = json.loads(text.encode(errors="replace"))  # no lone surrogates
        result.status, result.error = answer.status, given["error"]
        result.response, result.call = given["response"], calls[-1].key if calls else None
        if failed := [call.reply for call in calls if call.reply.status == "failed"]:
            result.status, result.error = "failed", failed[0].error
        elif answer.status == "failed":  # the reply came, and held no answer
            result.status = "unparsed"
        if result.status != "ok":
            return result
        result.answer, result.explanation = given["answer"], given["explanation"]
        result.abstained, result.eligible = answer.abstained, eligible
        result.confidence, result.logprob_confidence = answer.confidence, answer.logprob_confidence
        cited = [each for each in answer.citations if each.role not in ("conflict", "superseded")]
        if not (plan.index and cited):
            return score(result, row, plan)
        found = grounds_of(plan.index, cited, plan.lexicon, plan.library)
        result.passages = list(found.passages)
        return score(result, result.rests_on(row), plan, found.lexicon)

    def _settings(self) -> Request:
        settings = with_constraint(self.cell.blank_request, self.cell.constraint)
        return seeded(settings, self.instance, self.repeat)


def askings(plan: Plan, endpoint: str, model: str) -> Iterator[Asking]:
    repeats = range(1, plan.experiment.repeats + 1)
    for place in product(plan.cells_of(endpoint), plan.instances, repeats):
        yield Asking(plan, model, *place)


def with_cited_passages(instances: Sequence[Instance], results: Sequence[Result]) -> list[Instance]:
    """Give each searched row the provisions that its answers cite, if they cite any."""
    cited: dict[str, dict[str, None]] = {each.id: {} for each in instances}
    for result in results:
        cited[result.id] |= dict.fromkeys(result.passages)
    return [replace(row, passages=tuple(cited[row.id]) or row.passages) for row in instances]


# The sources of a run, all checked before the first call is paid for.

Sources = tuple[dict[str, Source], Source | None]  # the endpoints, and the judge


def connect(plan: Plan, stack: ExitStack) -> Sources:
    sources, first = {}, plan.asked[0]
    for name, stated in plan.experiment.endpoints.items():
        endpoint = stack.enter_context(open_endpoint(plan.spec(stated)))
        plan.adapt(name, able := abilities(endpoint, plan.experiment.decodings.values()))
        for cell in (cells := plan.cells_of(name)):
            check_before(cell, first, endpoint)
        sources[name] = Source.online(stated, endpoint, {c.store for c in cells if c.store})
        sources[name].identity["abilities"] = able
    if (judge := plan.experiment.judge) is None:
        return sources, None
    endpoint = stack.enter_context(open_endpoint(plan.spec(judge.endpoint)))
    method = judge_method(judge, plan.library)
    endpoint.check(judging_request(method, first, first.answer, judge.constrained))
    return sources, Source.online(judge.endpoint, endpoint)


def recall(plan: Plan, folder: Path) -> Sources:
    """The sources as the folder's last run met them, with nothing opened."""
    last, judge = read_manifest(folder), plan.experiment.judge

    def offline(name: str, spec: EndpointSpec, identity: Identity | None) -> Source:
        stores = {cell.store for cell in plan.cells_of(name) if cell.store}
        if not identity or identity["spec"] != spec_digest(spec) or stores - {*identity["stores"]}:
            raise InputError(
                f"the last run in {folder} had another model, address or store for the endpoint "
                f"{name!r}; give the same again, or run without --offline"
            )
        plan.adapt(name, identity.get("abilities", ()))
        return Source(identity, None)

    endpoints = plan.experiment.endpoints.items()
    sources = {name: offline(name, spec, last.endpoints.get(name)) for name, spec in endpoints}
    return sources, offline("judge", judge.endpoint, last.judge) if judge else None


_MOST_NOTES = 10


def run_experiment(
    experiment: Experiment,
    out: str | os.PathLike[str],
    *,
    offline: bool = False,
    progress: bool = True,
) -> Run:
    """Make the calls that `out` lacks, score every reply, and save the run there.

    With `offline`, no endpoint is opened: the saved calls are only read and scored again.
    """
    plan, folder = Plan(experiment, progress), Path(out)
    refuse_foreign_files(folder)
    # First, so that a faulty metric of the user's shows before any call is made.
    baseline = [score(copy_the_passage(each), each, plan) for each in plan.instances]
    with ExitStack() as stack:
        sources, judge = recall(plan, folder) if offline else connect(plan, stack)
        journal = stack.enter_context(open_journal(folder))
        arms = {cell.name: _arm(cell, plan) for cell in plan.cells}
        results = (_ask if experiment.ask else _answer)(plan, arms, sources, journal, progress)
        if judge is not None:
            judge_results([*results, *baseline], plan, judge, journal, progress)
        run = Run(
            dataset=name_of(Path(experiment.dataset).name),
            repeats=experiment.repeats,
            metrics=plan.metric_names,
            keywords=plan.keywords.lists,
            endpoints={name: source.identity for name, source in sources.items()},
            judge=judge.identity if judge else None,
            arms=list(arms.values()),
            gate=plan.gate,
            instances=with_cited_passages(plan.instances, results),
            baseline=baseline,
            results=results,
            indexed=plan.indexed,
            procedure=procedure_id() if experiment.ask else None,
            meaning=experiment.meaning if experiment.ask else None,
        )
        write_run(run, folder)
    return run


def _arm(cell: Cell, plan: Plan) -> Arm:
    method, prompt = cell.method, cell.request(plan.asked[0]).messages[-1]["content"]
    where = (cell.name, cell.endpoint, cell.notation, cell.decoding)
    asked = (method.context, method.requests, cell.constraint is not None, prompt)
    enforced = cell.enforced if cell.asks else None
    return Arm(*where, *asked, guarded=cell.guarded, enforced=enforced, store=cell.store)


def _answer(
    plan: Plan, arms: dict[str, Arm], sources: dict[str, Source], journal: Journal, show: bool
) -> list[Result]:
    """Each reply is scored as it comes, while the endpoint works on the next ones."""
    results: dict[tuple[str, str, int], Result] = {}
    with terminal.progress("Calls", plan.size, show=show) as advance:

        def receive(place: Place, key: str, reply: Reply) -> None:
            cell, instance, repeat = place
            check_after(cell, reply)
            _record_settings(arms[cell.name], reply)
            _record_remarks(arms[cell.name], reply)
            result = read_reply(cell, instance, repeat, key, reply)
            results[cell.name, instance.id, repeat] = score(result, instance, plan)
            advance(1)

        for name, source in sources.items():
            source.settle(plan.calls(name), journal, receive)
            if source.endpoint is not None:
                source.endpoint.close()  # its weights make room for the next one's
    repeats = range(1, plan.experiment.repeats + 1)
    not_found = [each for each in plan.instances if not each.passages]
    for cell, each, repeat in product(plan.cells, not_found, repeats):
        results[cell.name, each.id, repeat] = score(declined(cell, each, repeat), each, plan)
    return [results[at] for at in product(arms, [each.id for each in plan.instances], repeats)]


def _ask(
    plan: Plan, arms: dict[str, Arm], sources: dict[str, Source], journal: Journal, show: bool
) -> list[Result]:
    """Answer each question by the procedure of `sqa ask`, which makes several calls."""
    results: dict[tuple[str, str, int], Result] = {}
    with terminal.progress("Questions", plan.size, show=show) as advance:

        def receive(asking: Asking, outcome: tuple[Answer, bool], calls: list[Exchange]) -> None:
            arm = arms[asking.cell.name]
            for _, request, reply in calls:
                _record_remarks(arm, reply)
                if asking.is_wording(request):
                    check_after(asking.cell, reply)
                    _record_settings(arm, reply)
            if calls and asking.instance is plan.asked[0]:
                arm.prompt = calls[0].request.messages[-1]["content"]
            results[arm.name, asking.instance.id, asking.repeat] = asking.result(*outcome, calls)
            advance(1)

        for name, source in sources.items():
            source.converse(askings(plan, name, source.identity["model"]), journal, receive)
            if source.endpoint is not None:
                source.endpoint.close()
    repeats = range(1, plan.experiment.repeats + 1)
    return [results[at] for at in product(arms, [each.id for each in plan.instances], repeats)]


def _record_settings(arm: Arm, reply: Reply) -> None:
    if reply.status == "ok":
        # Without what differs from call to call.
        arm.sent = {name: value for name, value in reply.sent.items() if name != "seed"}
        xargs = arm.sent.pop("vllm_xargs", {})
        if xargs := {name: value for name, value in xargs.items() if name != "rcd_guard"}:
            arm.sent["vllm_xargs"] = xargs


def _record_remarks(arm: Arm, reply: Reply) -> None:
    model = reply.served_by.get("model")
    if model and model not in arm.served_by and len(arm.served_by) < _MOST_NOTES:
        arm.served_by = sorted([*arm.served_by, model])
    for note in reply.notes:
        if note not in arm.notes and len(arm.notes) < _MOST_NOTES:
            arm.notes = sorted([*arm.notes, note])


# What a run would cost, with nothing generated and nothing written.


@dataclass
class Cost:
    """For one endpoint. Tokens are those of the calls still to make."""

    endpoint: str
    model: str
    calls: int = 0
    to_make: int = 0  # the rest are in the journal, or the same as another
    prompt_tokens: int = 0
    exact: bool = True  # False where the endpoint has no tokenizer to ask
    most_completion_tokens: int | None = 0  # None without max_tokens
    most_judge_calls: int = 0
    unfinished: int = 0  # questions of an `ask` run; only the next call of each is counted


def dry_run(
    experiment: Experiment,
    *,
    out: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> list[Cost]:
    """Check every setting as a run would, and count the calls that `out` does not hold yet."""
    plan, costs = Plan(experiment, progress), []
    with ExitStack() as stack:
        sources, judge = connect(plan, stack)
        journal = stack.enter_context(peek_journal(None if out is None else Path(out)))
        advance = stack.enter_context(terminal.progress("Counting", plan.size, show=progress))
        for name, source in sources.items():
            assert source.endpoint is not None
            costs.append(cost := Cost(name, source.endpoint.model))
            counted: set[str] = set()
            messages, length = None, TokenCount(0, True)
            for calls in _known_calls(plan, name, source, journal):
                advance(1)
                cost.calls += len(calls)
                cost.most_judge_calls += judge is not None
                for key, request in calls:
                    if journal.is_settled(key):
                        continue
                    cost.unfinished += experiment.ask
                    if key in counted:
                        continue
                    counted.add(key)
                    if request.messages is not messages:
                        messages = request.messages
                        length = source.endpoint.count_tokens(messages)
                    _add(cost, length, request.max_tokens)
    costs[0].most_judge_calls += len(plan.asked) * (judge is not None)  # for the baseline
    return costs


def _known_calls(
    plan: Plan, name: str, source: Source, journal: Journal
) -> Iterator[list[tuple[str, Request]]]:
    """Yield each question's calls with their keys, up to the first whose reply is not saved."""

    def replay(asking: Asking) -> list[tuple[str, Request]]:
        calls = []

        def complete(request: Request) -> Reply:
            calls.append((key := source.key(request, asking.repeat), request))
            if not journal.is_settled(key):
                raise NotSaved
            return journal[key]

        with suppress(NotSaved):
            asking(complete)
        return calls

    if plan.experiment.ask:
        return map(replay, askings(plan, name, source.identity["model"]))
    return ([(source.key(request, repeat), request)] for _, request, repeat in plan.calls(name))


def _add(cost: Cost, prompt: TokenCount, max_tokens: int | None) -> None:
    cost.to_make += 1
    cost.prompt_tokens += prompt.tokens
    cost.exact &= prompt.exact
    if max_tokens is None or cost.most_completion_tokens is None:
        cost.most_completion_tokens = None
    else:
        cost.most_completion_tokens += max_tokens
