"""Run an experiment: open its endpoints, make the missing calls, score the replies and save."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from rcd_io import terminal
from rcd_io.errors import InputError, name_of
from sqa_prompts.answers.acceptance import is_eligible, procedure_id
from sqa_prompts.answers.answer import Answer, Procedure
from sqa_prompts.answers.asking import Complete, with_constraint
from sqa_prompts.answers.pipeline import answer_question
from sqa_prompts.datasets import Instance
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request, TokenCount, open_endpoint
from sqa_prompts.experiments import scoring
from sqa_prompts.experiments.calls import CachedEndpoint, Call, Identity, Job, NotSaved, spec_digest
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.journal import Journal, open_journal, peek_journal
from sqa_prompts.experiments.plan import Plan, PlannedArm, Task
from sqa_prompts.experiments.results import (
    Arm,
    Result,
    Run,
    read_manifest,
    refuse_foreign_files,
    write_run,
)

Endpoints = dict[str, CachedEndpoint]  # by their names in the experiment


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
    # This comes first, so that a fault in the user's metric shows before any call is made.
    baseline = [scoring.score_baseline(row, plan) for row in plan.rows]
    with ExitStack() as stack:
        endpoints, judge = _recall(plan, folder) if offline else _connect(plan, stack)
        journal = stack.enter_context(open_journal(folder))
        arms, results = _collect(plan, endpoints, journal, progress)
        if judge is not None:
            scoring.judge_results([*results, *baseline], plan, judge, journal, progress)
        run = Run(
            dataset=name_of(Path(experiment.dataset).name),
            repeats=experiment.repeats,
            metrics=plan.metric_names,
            keywords=plan.keywords.lists,
            endpoints={name: cached.identity for name, cached in endpoints.items()},
            judge=judge.identity if judge else None,
            arms=arms,
            gate=plan.gate,
            instances=_with_cited_passages(plan.rows, results),
            baseline=baseline,
            results=results,
            indexed=plan.indexed,
            procedure=procedure_id() if experiment.ask else None,
            meaning=experiment.meaning if experiment.ask else None,
        )
        write_run(run, folder)
    return run


def _collect(
    plan: Plan, endpoints: Endpoints, journal: Journal, progress: bool
) -> tuple[list[Arm], list[Result]]:
    """Return the arms and their results. Each reply is scored while later calls are in flight."""
    asks, first = plan.experiment.ask, plan.rows_with_passages[0]
    arms = {arm.name: _describe(arm, plan.request(arm, first), asks) for arm in plan.arms}
    results: dict[tuple[str, str, int], Result] = {}

    def keep(result: Result) -> None:
        results[result.arm, result.id, result.repeat] = result

    def on_reply(task: Task, call: Call) -> None:
        _check_reply(task.arm, call.reply, asks)
        arms[task.arm.name].record(call.reply)
        keep(scoring.score_reply(task, call, plan))
        advance(1)

    def on_answer(task: Task, outcome: tuple[Answer, bool], calls: list[Call]) -> None:
        arm, wording = arms[task.arm.name], _wording_settings(task)
        for _, request, reply in calls:
            # Only the calls that word the answer have the arm's decoding.
            if is_wording := replace(request, messages=(), guard=None) == wording:
                _check_reply(task.arm, reply, asks)
            arm.record(reply, with_settings=is_wording)
        if calls and task.row is first:
            arm.prompt = calls[0].request.messages[-1]["content"]
        keep(scoring.score_answer(task, *outcome, calls, plan))
        advance(1)

    with terminal.progress("Questions" if asks else "Calls", plan.size, show=progress) as advance:
        for name, cached in endpoints.items():
            if asks:
                cached.run_all(_jobs(plan, name, cached), journal, on_answer)
            else:
                cached.complete_all(plan.calls(name), journal, on_reply)
            if cached.endpoint is not None:
                cached.endpoint.close()  # frees its weights before the next ones are loaded
    if not asks:
        for task in plan.tasks(plan.arms, [row for row in plan.rows if not row.passages]):
            keep(scoring.score_not_found(task, plan))
    tasks = plan.tasks(plan.arms, plan.rows)
    return [*arms.values()], [results[arm.name, row.id, repeat] for arm, row, repeat in tasks]


def _describe(arm: PlannedArm, first_request: Request, asks: bool) -> Arm:
    return Arm(
        name=arm.name,
        endpoint=arm.endpoint,
        method=arm.notation,
        decoding=arm.decoding,
        context=arm.method.context,
        requests=arm.method.requests,
        constrained=arm.constraint is not None,
        prompt=first_request.messages[-1]["content"],
        guarded=arm.guarded,
        enforced=arm.enforced if asks else None,
        store=arm.store,
    )


# Runs with `ask: true`, in which each task goes through the steps of `sqa ask`.


def _jobs(plan: Plan, name: str, cached: CachedEndpoint) -> Iterator[tuple[Task, Job, int]]:
    for task in plan.tasks(plan.arms_of(name), plan.called_rows):
        yield task, partial(_ask, plan, cached.identity["model"], task), task.repeat


def _ask(plan: Plan, model: str, task: Task, complete: Complete) -> tuple[Answer, bool]:
    """Return the answer of `sqa ask`, and whether a calibration could accept it."""
    procedure = Procedure(
        complete=complete,
        model=model,
        method=task.arm.method,
        settings=_wording_settings(task),
        lexicon=plan.lexicon,
        enforce=task.arm.enforced,
        steer=task.arm.guarded,
        meaning=plan.experiment.meaning,
        index=plan.index,
    )
    answer = answer_question(plan.question(task.row), procedure)
    return answer, is_eligible(answer, procedure)


def _wording_settings(task: Task) -> Request:
    return task.seeded(with_constraint(task.arm.blank_request, task.arm.constraint))


def _with_cited_passages(rows: list[Instance], results: list[Result]) -> list[Instance]:
    """Give each searched row the provisions that its answers cite, if they cite any."""
    cited: dict[str, dict[str, None]] = {row.id: {} for row in rows}
    for result in results:
        cited[result.id] |= dict.fromkeys(result.passages)
    return [replace(row, passages=tuple(cited[row.id]) or row.passages) for row in rows]


# Opening the endpoints, and refusing the settings that they cannot apply.


def _connect(plan: Plan, stack: ExitStack) -> tuple[Endpoints, CachedEndpoint | None]:
    """Open and check the endpoints and the judge, before any call is paid for."""
    endpoints, first = {}, plan.rows_with_passages[0]
    decodings = plan.experiment.decodings.values()
    for name, stated in plan.experiment.endpoints.items():
        endpoint = stack.enter_context(open_endpoint(plan.spec(stated)))
        abilities = []  # a server is probed only for the settings that are "auto"
        if any(each.constrained == "auto" for each in decodings) and endpoint.enforces_lines:
            abilities.append("constrained")
        if any(each.guard == "auto" for each in decodings) and endpoint.can_guard:
            abilities.append("guard")
        plan.set_abilities(name, abilities)
        for arm in plan.arms_of(name):
            _check_arm(plan, arm, endpoint)
        stores = {arm.store for arm in plan.arms_of(name) if arm.store}
        endpoints[name] = CachedEndpoint.online(stated, endpoint, stores)
        endpoints[name].identity["abilities"] = abilities
    if (judge := plan.experiment.judge) is None:
        return endpoints, None
    endpoint = stack.enter_context(open_endpoint(plan.spec(judge.endpoint)))
    method = scoring.judge_method(judge, plan.library)
    endpoint.check(scoring.judging_request(method, first, first.answer, judge.constrained))
    return endpoints, CachedEndpoint.online(judge.endpoint, endpoint)


def _recall(plan: Plan, folder: Path) -> tuple[Endpoints, CachedEndpoint | None]:
    """Return offline endpoints and judge, with the identities that the folder's last run saved."""
    last, judge = read_manifest(folder), plan.experiment.judge

    def offline(name: str, spec: EndpointSpec, identity: Identity | None) -> CachedEndpoint:
        stores = {arm.store for arm in plan.arms_of(name) if arm.store}
        if not identity or identity["spec"] != spec_digest(spec) or stores - {*identity["stores"]}:
            raise InputError(
                f"the last run in {folder} had another model, address or store for the endpoint "
                f"{name!r}; give the same again, or run without --offline"
            )
        plan.set_abilities(name, identity.get("abilities", ()))
        return CachedEndpoint(identity, None)

    stated = plan.experiment.endpoints.items()
    endpoints = {name: offline(name, spec, last.endpoints.get(name)) for name, spec in stated}
    return endpoints, offline("judge", judge.endpoint, last.judge) if judge else None


def _check_arm(plan: Plan, arm: PlannedArm, endpoint: Endpoint) -> None:
    if arm.guarded and not endpoint.can_guard:
        raise _refusal(
            arm,
            "the endpoint does not have the rcd plugin, so it cannot guard; start vLLM as "
            "`vllm serve MODEL --logits-processor rcd`",
        )
    try:
        endpoint.check(plan.request(arm, plan.rows_with_passages[0]))
    except InputError as error:
        raise _refusal(arm, str(error)) from None
    is_bounded = arm.constraint and arm.settings.requires("max_chars")
    if is_bounded and endpoint.engine in ("openai", "azure"):
        raise _refusal(arm, f"{endpoint.engine} cannot limit a line's length, so remove max_chars")


def _check_reply(arm: PlannedArm, reply: Reply, asks: bool) -> None:
    """Refuse a required setting that was dropped. Some endpoints show that only when called."""
    if reply.status != "ok":
        return
    for setting in filter(arm.settings.requires, scoring.SENT_AS):
        if asks and setting == "temperature" and arm.settings.temperature == 0:
            continue  # `sqa ask` also works with a model that takes no temperature
        if problem := scoring.not_applied(setting, reply):
            raise _refusal(arm, problem)
    if arm.settings.requires("logprobs") and reply.logprobs is None:
        raise _refusal(arm, "the endpoint gives no logprobs, so remove that setting")


def _refusal(arm: PlannedArm, problem: str) -> InputError:
    return InputError(f"endpoint {arm.endpoint}, decoding {arm.decoding}: {problem}")


# The cost of a run, with nothing generated and nothing written.


@dataclass
class Cost:
    """What a run needs from one endpoint. The tokens are those of the calls still to make."""

    endpoint: str
    model: str
    calls: int = 0
    to_make: int = 0  # the other calls are in the journal, or equal to one of these
    prompt_tokens: int = 0
    exact: bool = True  # False if the endpoint has no tokenizer to ask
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
        endpoints, judge = _connect(plan, stack)
        journal = stack.enter_context(peek_journal(None if out is None else Path(out)))
        advance = stack.enter_context(terminal.progress("Counting", plan.size, show=progress))
        for name, cached in endpoints.items():
            assert cached.endpoint is not None
            costs.append(cost := Cost(name, cached.endpoint.model))
            counted: set[str] = set()
            messages, length = None, TokenCount(0, True)
            for calls in _known_calls(plan, name, cached, journal):
                advance(1)
                cost.calls += len(calls)
                cost.most_judge_calls += judge is not None
                if not calls or journal.is_final(calls[-1][0]):
                    continue
                key, request = calls[-1]
                cost.unfinished += experiment.ask
                if key not in counted:
                    counted.add(key)
                    if request.messages is not messages:  # repeats share their messages
                        messages = request.messages
                        length = cached.endpoint.count_tokens(messages)
                    _add_call(cost, length, request.max_tokens)
    if judge is not None:
        costs[0].most_judge_calls += len(plan.rows_with_passages)  # for the baseline
    return costs


def _known_calls(
    plan: Plan, name: str, cached: CachedEndpoint, journal: Journal
) -> Iterator[list[tuple[str, Request]]]:
    """Yield the (key, request) pairs of each task, up to the first whose reply is not saved."""

    def replay(job: Job, repeat: int) -> list[tuple[str, Request]]:
        calls = []

        def complete(request: Request) -> Reply:
            calls.append((key := cached.key(request, repeat), request))
            if not journal.is_final(key):
                raise NotSaved
            return journal[key]

        with suppress(NotSaved):
            job(complete)
        return calls

    if plan.experiment.ask:
        return (replay(job, repeat) for _, job, repeat in _jobs(plan, name, cached))
    return ([(cached.key(request, repeat), request)] for _, request, repeat in plan.calls(name))


def _add_call(cost: Cost, prompt: TokenCount, max_tokens: int | None) -> None:
    cost.to_make += 1
    cost.prompt_tokens += prompt.tokens
    cost.exact &= prompt.exact
    if max_tokens is None or cost.most_completion_tokens is None:
        cost.most_completion_tokens = None
    else:
        cost.most_completion_tokens += max_tokens
