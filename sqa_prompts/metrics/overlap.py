"""How many of the reference's words an answer shares, from 0 to 1."""

import math
import re

from sacrebleu.metrics.bleu import BLEU

_WEIGHTS = (0.1, 0.9)  # of unigrams and bigrams, as in the paper
_BLEU = BLEU(lowercase=True, max_ngram_order=len(_WEIGHTS), effective_order=True)


def bleu(answer: str, reference: str) -> float:
    """Unsmoothed sentence BLEU. sacrebleu counts the n-grams; it has no weights of its own."""
    counted = _BLEU.sentence_score(answer, [reference])
    if not all(counted.counts):
        return 0.0
    orders = zip(_WEIGHTS, counted.counts, counted.totals, strict=True)
    return counted.bp * math.prod((hits / total) ** weight for weight, hits, total in orders)


def rouge_l(answer: str, reference: str) -> float:
    """F1 of the longest common subsequence of words, without stemming."""
    said, wanted = words(answer), words(reference)
    common = _longest_common(said, wanted)
    return 2 * common / (len(said) + len(wanted)) if common else 0.0


def words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())


def _longest_common(left: list[str], right: list[str]) -> int:
    """Allison and Dix's bit-parallel form: a whole row of the table is one integer."""
    places: dict[str, int] = {}
    for place, word in enumerate(right):
        places[word] = places.get(word, 0) | 1 << place
    row = 0
    for word in left:
        reached = row | places.get(word, 0)
        row = reached & ~(reached - (row << 1 | 1))
    return row.bit_count()
