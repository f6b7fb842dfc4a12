"""A dataset's questions with the passages that `ask` would find for them."""

from collections.abc import Sequence
from dataclasses import replace

from rcd_io.errors import InputError
from rcd_io.terminal import progress
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.grounds import Grounds, look_up
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library


def search_for(
    rows: Sequence[Instance], experiment: Experiment, lexicon: Lexicon, library: Library, show: bool
) -> tuple[list[Instance], dict[str, Grounds]]:
    """A row's own passages give way. One for which nothing is found is left with none."""
    from sqa_prompts.search import cached_index, open_index

    if lacking := next((row for row in rows if not row.answer), None):
        raise InputError(f"question {lacking.id} ({lacking.question[:60]!r}) has no answer")
    if experiment.index is not None:
        index = open_index(experiment.folder / experiment.index, lexicon=lexicon)
    else:
        paths = [experiment.folder / path for path in experiment.docs]
        index = cached_index(paths, progress=show, lexicon=lexicon)
    searched, by_id = [], {}
    with progress("Searching", len(rows), show=show) as advance:
        for row in rows:
            found = look_up(index, row.question, lexicon, library)
            by_id[row.id] = found
            extra = row.extra | {"retrieval_score": found.score}
            searched.append(replace(row, passages=found.passages, extra=extra))
            advance(1)
    if not any(row.passages for row in searched):
        raise InputError(f"the documents answer none of the questions of {experiment.dataset}")
    return searched, by_id
