"""A dataset's questions with the passages that an index finds for them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rcd_io.errors import InputError
from rcd_io.terminal import progress
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.experiment import Experiment
from sqa_prompts.experiments.grounds import Grounds, grounds_of
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Library

if TYPE_CHECKING:
    from sqa_prompts.search import Index


def search_for(
    rows: Sequence[Instance], experiment: Experiment, lexicon: Lexicon, library: Library, show: bool
) -> tuple[list[Instance], dict[str, Grounds], "Index"]:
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
            evidence = index.evidence(row.question, lexicon=lexicon)
            cited = [evidence.governing, *evidence.exceptions] if evidence.governing else []
            if experiment.ask and not cited:  # there the model declines, and not the search
                nearest = index.candidates(row.question, lexicon=lexicon)[:1]
                cited = [provision for each in nearest for provision in each.provisions]
            by_id[row.id] = found = grounds_of(index, cited, lexicon, library)
            extra = row.extra | {"retrieval_score": evidence.score}
            searched.append(replace(row, passages=found.passages, extra=extra))
            advance(1)
    if not any(row.passages for row in searched):
        raise InputError(f"the documents answer none of the questions of {experiment.dataset}")
    return searched, by_id, index
