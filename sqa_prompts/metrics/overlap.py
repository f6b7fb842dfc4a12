"""How many of the reference's words an answer shares, from 0 to 1."""

import math
import re
from collections import Counter
from functools import lru_cache
from itertools import pairwise

_WEIGHTS = (0.1, 0.9)  # of unigrams and bigrams, as in the paper


def bleu(answer: str, reference: str) -> float:
    """Unsmoothed sentence BLEU over words and punctuation; sacrebleu's takes no weights."""
    said, wanted = _ngrams(answer), _ngrams(reference)
    score = 1.0
    for weight, ours, theirs in zip(_WEIGHTS, said, wanted, strict=True):
        hits = sum(min(ours[gram], theirs[gram]) for gram in ours.keys() & theirs.keys())
        if not hits:
            return 0.0
        score *= (hits / ours.total()) ** weight
    return score * math.exp(min(0.0, 1 - wanted[0].total() / said[0].total()))


def rouge_l(answer: str, reference: str) -> float:
    """F1 of the longest common subsequence of words, without stemming."""
    said, wanted = words(answer), words(reference)
    common = _longest_common(said, wanted)
    return 2 * common / (len(said) + len(wanted)) if common else 0.0


@lru_cache(maxsize=256)
def words(text: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", text.casefold()))


@lru_cache(maxsize=256)
def _ngrams(text: str) -> tuple[Counter, Counter]:
    tokens = re.findall(r"\w+|[^\w\s]+", text.lower())
    return Counter(tokens), Counter(pairwise(tokens))


def _longest_common(left: tuple[str, ...], right: tuple[str, ...]) -> int:
    """Allison and Dix's bit-parallel form: a whole row of the table is one integer."""
    places: dict[str, int] = {}
    for place, word in enumerate(right):
        places[word] = places.get(word, 0) | 1 << place
    row = 0
    for word in left:
        reached = row | places.get(word, 0)
        row = reached & ~(reached - (row << 1 | 1))
    return row.bit_count()
