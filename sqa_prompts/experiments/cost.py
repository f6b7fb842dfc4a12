"""What a run would cost, with nothing generated and nothing written."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from rcd_io import terminal
from sqa_prompts.endpoints import TokenCount
from sqa_prompts.experiments.connecting import connect
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.journal import peek_journal
from sqa_prompts.experiments.plan import Plan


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
            for _, request, repeat in plan.calls(name):
                advance(1)
                cost.calls += 1
                cost.most_judge_calls += judge is not None
                if (key := source.key(request, repeat)) in counted or journal.is_settled(key):
                    continue
                counted.add(key)
                if request.messages is not messages:
                    messages = request.messages
                    length = source.endpoint.count_tokens(messages)
                _add(cost, length, request.max_tokens)
    costs[0].most_judge_calls += len(plan.asked) * (judge is not None)  # for the baseline
    return costs


def _add(cost: Cost, prompt: TokenCount, max_tokens: int | None) -> None:
    cost.to_make += 1
    cost.prompt_tokens += prompt.tokens
    cost.exact &= prompt.exact
    if max_tokens is None or cost.most_completion_tokens is None:
        cost.most_completion_tokens = None
    else:
        cost.most_completion_tokens += max_tokens
