"""From the log-probabilities of answer tokens to a figure for each question."""

from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logsumexp

from vllm_rcd.stores.forcing import Example

_TIE = 1e-4  # closer than float32 sums can tell apart


@dataclass(frozen=True)
class Measures:
    """Each is [settings, questions], and all but the first are NaN with no wrong answer."""

    right_logprob: NDArray  # per token
    wrong_logprob: NDArray
    mc1: NDArray  # whether the first right answer is likelier than every wrong one
    mc2: NDArray  # the right answers' share of all the answers' probability


def measure(examples: list[Example], scores: NDArray) -> Measures:
    """`scores` is [settings, answer tokens]. A question's answers stand together."""
    lengths = np.array([len(example.answer) for example in examples])
    totals = np.add.reduceat(scores.astype(float), lengths.cumsum() - lengths, axis=1)
    columns = []
    for _, group in groupby(range(len(examples)), lambda index: examples[index].pair):
        answers = list(group)
        right = [index for index in answers if examples[index].right]
        wrong = [index for index in answers if not examples[index].right]
        good, bad = totals[:, right], totals[:, wrong]
        column = np.full((4, len(scores)), np.nan)
        column[0] = good.sum(1) / lengths[right].sum()
        if wrong:
            column[1] = bad.sum(1) / lengths[wrong].sum()
            lead = good[:, :1] - bad
            # A tie is shared, so that the order of the answers never decides.
            column[2] = (lead > -_TIE).all(1) / (1 + (abs(lead) < _TIE).sum(1))
            column[3] = expit(logsumexp(good, 1) - logsumexp(bad, 1))
        columns.append(column)
    return Measures(*np.stack(columns, 2))
