"""What a run would cost, with nothing generated and nothing written."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from rcd_io import terminal
from sqa_prompts.endpoints import Reply, Request, TokenCount
from sqa_prompts.experiments.asking import Asking, askings
from sqa_prompts.experiments.connecting import connect
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.journal import Journal, peek_journal
from sqa_prompts.experiments.plan import Plan
from sqa_prompts.experiments.source import NotSaved, Source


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
