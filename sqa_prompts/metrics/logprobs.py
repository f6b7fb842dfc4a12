"""A confidence that the model does not have to put into words."""

import math
import re
from collections.abc import Sequence
from statistics import fmean

# Servers spell spaces and parts of characters in different ways, so only letters and digits are
# compared: all of them if that finds the answer, else those in ASCII.
_IGNORED = (re.compile(r"[\W_]+"), re.compile(r"[^A-Za-z0-9]+"))
_PREAMBLE = re.compile(r"(?s:.*</think>)?(?:[\W\d]{0,12}answer\W{0,3}:)?", re.IGNORECASE)


def logprob_confidence(answer: str, tokens: Sequence[tuple[str, float]]) -> float | None:
    """The geometric mean probability of the answer's tokens, from 0 to 100; None if not found."""
    text = "".join(token for token, _ in tokens)
    preamble = match[0] if (match := _PREAMBLE.match(text)) else ""
    for ignored in _IGNORED:
        wanted = ignored.sub("", answer)
        start = ignored.sub("", text).find(wanted, len(ignored.sub("", preamble)))
        if not wanted or start < 0:
            continue
        inside, at = [], 0
        for token, logprob in tokens:
            before, at = at, at + len(ignored.sub("", token))
            if at > start and before < start + len(wanted):
                inside.append(logprob)
        return 100 * math.exp(min(0.0, fmean(inside)))
    return None
