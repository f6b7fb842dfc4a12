"""Run an experiment: call, then read and score what the journal holds."""

import os
from contextlib import ExitStack
from itertools import product
from pathlib import Path

from rcd_io import terminal
from rcd_io.names import name_of
from sqa_prompts.answers.accepting import procedure_id
from sqa_prompts.answers.answer import Answer
from sqa_prompts.endpoints import Reply
from sqa_prompts.experiments.asking import Asking, askings, with_cited_passages
from sqa_prompts.experiments.cell import Cell
from sqa_prompts.experiments.connecting import connect, recall
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.journal import Journal, open_journal
from sqa_prompts.experiments.judge import judge_results
from sqa_prompts.experiments.plan import Place, Plan
from sqa_prompts.experiments.result import Result
from sqa_prompts.experiments.run import Arm, Run, refuse_foreign_files, write_run
from sqa_prompts.experiments.scoring import copy_the_passage, declined, read_reply, score
from sqa_prompts.experiments.settings import check_after
from sqa_prompts.experiments.source import Exchange, Source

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
