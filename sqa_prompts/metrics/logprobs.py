"""A confidence that the model does not have to put into words."""

import math
import re
from collections.abc import Sequence
from statistics import fmean

_OTHER = re.compile(r"[^A-Za-z0-9]+")


def logprob_confidence(answer: str, tokens: Sequence[tuple[str, float]]) -> float | None:
    """The geometric mean probability of the answer's tokens, from 0 to 100.

    None if the answer cannot be found among the tokens. Only ASCII letters and digits are
    compared, since servers spell spaces and parts of characters in different ways.
    """
    pieces = [_plain(token) for token, _ in tokens]
    wanted, written = _plain(answer), "".join(pieces)
    after_thinking = "".join(token for token, _ in tokens).rpartition("</think>")[0]
    start = written.find(wanted, len(_plain(after_thinking))) if wanted else -1
    if start < 0:
        return None
    inside, at = [], 0
    for piece, (_, logprob) in zip(pieces, tokens, strict=True):
        if at + len(piece) > start and at < start + len(wanted):
            inside.append(logprob)
        at += len(piece)
    return 100 * math.exp(min(0.0, fmean(inside)))


def _plain(text: str) -> str:
    return _OTHER.sub("", text)
