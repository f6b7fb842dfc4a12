"""Turn a follow-up ("and for contractors?") into a question that can be answered alone."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rcd_io.text import read_packaged
from sqa_prompts.answers.macros import macros
from sqa_prompts.answers.reading import Reader
from sqa_prompts.forces import Lexicon
from sqa_prompts.prompts import Message
from sqa_prompts.prompts.method import as_text

EXCHANGES = 3  # how many earlier ones the model sees
_ANSWER_CHARACTERS = 300
_TOKENS = 80
_KEPT = 0.6  # a rewriting must have this share of the message's terms
_MOST_NEW_TERMS = 2  # that are nowhere in the conversation
_COMPLETE_TERMS = 3  # without a model, a question with this many terms is taken as it is
_LONGEST = 2_000  # characters, the search's limit


class Exchange(NamedTuple):
    question: str
    answer: str


def whole_question(
    message: str, earlier: Sequence[Exchange], reader: Reader | None, lexicon: Lexicon
) -> str:
    """Return `message` with what it takes over from the `earlier` exchanges, oldest first.

    If there is no model, or its rewriting loses or invents words, a short message is joined to the
    last question instead.
    """
    if not earlier:
        return message
    earlier = earlier[-EXCHANGES:]
    if reader:
        written = reader.write([*_examples(), _turn(earlier, message)], _TOKENS)
        written = written.partition("\n")[0].strip(' "“”')
        if written.startswith(macros("follow_ups").unchanged()):
            return message
        if _is_faithful(written, message, earlier, lexicon):
            return written
    if len(lexicon.terms(message)) >= _COMPLETE_TERMS and message.endswith("?"):
        return message
    return f"{earlier[-1].question} {message}"[-_LONGEST:]


def _is_faithful(written: str, message: str, earlier: Sequence[Exchange], lexicon: Lexicon) -> bool:
    """Return whether the rewriting is a question that has the message's words and adds few."""
    language = lexicon.language_of(f"{earlier[-1].question} {message}")
    said, own = (set(lexicon.terms(text, language)) for text in (written, message))
    known = own.union(*(lexicon.terms(" ".join(each), language) for each in earlier))
    lost, new = own - said, said - known
    return (
        "?" in written
        and len(lost) <= (1 - _KEPT) * len(own)
        and len(new) <= _MOST_NEW_TERMS
        and not any(term[0].isdigit() for term in lost | new)
    )


def _turn(earlier: Sequence[Exchange], message: str) -> Message:
    def line(text: str) -> str:
        return as_text(" ".join(text.split()))

    shown = [(line(question), line(answer)[:_ANSWER_CHARACTERS]) for question, answer in earlier]
    return {"role": "user", "content": macros("follow_ups").case(shown, line(message)).strip()}


@cache
def _examples() -> tuple[Message, ...]:
    turns: list[Message] = []
    opening = f"{macros('follow_ups').instructions()}\n"
    for each in read_packaged(__file__, "follow_ups.yaml")["examples"]:
        case = _turn([Exchange(each["question"], each["answer"])], each["message"])["content"]
        turns.append({"role": "user", "content": opening + case})
        turns.append(
            {"role": "assistant", "content": each.get("whole") or macros("follow_ups").unchanged()}
        )
        opening = ""
    return tuple(turns)
