"""What the check lets pass in an answer, and its reader must still be told."""

from collections.abc import Iterator

from sqa_prompts.checks.clauses import read_clauses
from sqa_prompts.checks.markdown import plain_text
from sqa_prompts.checks.opening import read_opening
from sqa_prompts.forces import Lexicon
from sqa_prompts.questions import Reading

GUESSED = "the “{}” is the model's own guess, which the check cannot confirm, so go by the rule"
UNFINISHED = "the answer stops before its list, so read that in the rule"


def doubts(answer: str, reading: Reading, lexicon: Lexicon) -> Iterator[str]:
    if reading.governing is None:
        return
    text = plain_text(answer)
    if reading.polar and reading.opening is None:
        language = lexicon.language_of(text, reading.language)
        if opening := read_opening(read_clauses(text, lexicon, language, ())):
            yield GUESSED.format(opening.words)
    if reading.governing.items and text.rstrip().endswith(":"):
        yield UNFINISHED
