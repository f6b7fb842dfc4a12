"""The provisions of passages: who is bound to do what, when, and with what exceptions."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from sqa_prompts.forces.force import Force, Modal, Sentence
from sqa_prompts.forces.inheritance import leading_modal, listed_circumstance
from sqa_prompts.forces.lexicon import Lexicon
from sqa_prompts.forces.lists import inline_items
from sqa_prompts.forces.parse import Parse
from sqa_prompts.forces.passages import Passages, texts_of
from sqa_prompts.forces.roles import Roles, bare_item, circumstances, plain_subject
from sqa_prompts.forces.sentences import parsed_sentences

MOST_PROVISOS = 3
LONGEST_REMEMBERED = 10_000  # characters


@dataclass(frozen=True)
class Provision:
    force: Force
    modal: Modal
    sentence: Sentence
    passage_index: int
    subject: str
    antecedent: str  # what a pronoun subject stands for, or ""
    action: str  # the rest of its clause
    items: tuple[str, ...]  # the list that it leads in, without markers
    conditions: tuple[str, ...]
    exceptions: tuple[str, ...]
    quote: str  # the sentence with its list and its exceptions


def read_provisions(passages: Passages, *, lexicon: Lexicon | None = None) -> list[Provision]:
    """One provision for each modal, in reading order. All its texts are verbatim."""
    lexicon = lexicon or Lexicon.load()
    provisions: list[Provision] = []
    for index, text in enumerate(texts_of(passages)):
        read = _remembered if len(text) <= LONGEST_REMEMBERED else _read
        provisions += read(text, index, lexicon)
    return provisions


def _read(text: str, index: int, lexicon: Lexicon) -> tuple[Provision, ...]:
    return tuple(_Passage(text, index, lexicon).provisions())


# An experiment checks many responses against the same passages.
_remembered = lru_cache(maxsize=512)(_read)


class _Passage:
    def __init__(self, text: str, index: int, lexicon: Lexicon) -> None:
        self._text, self._index = text, index
        read = list(parsed_sentences(text, lexicon, None))
        self._sentences = [sentence for sentence, _ in read]
        self._parses = {sentence.start: parse for sentence, parse in read}
        self._topic = ""  # the last subject that was no pronoun

    def provisions(self) -> Iterator[Provision]:
        for at, sentence in enumerate(self._sentences):
            if sentence.modals:
                yield from self._provisions_of(at, sentence)
            elif not sentence.lead_in:
                self._topic = plain_subject(self._parses[sentence.start]) or self._topic

    def _provisions_of(self, at: int, sentence: Sentence) -> Iterator[Provision]:
        parse = self._parses[sentence.start]
        first = at + 1
        if (
            first < len(self._sentences)
            and (then := self._sentences[first]).inherited
            and not then.lead_in
        ):
            first += 1  # "These include:"
        after = self._list_end(first - 1)
        below = self._sentences[first:after]
        provisos, after = self._provisos(after)
        subject = ""
        above: dict[str, list[str]] = {"condition": [], "exception": []}
        if lead_in := sentence.lead_in:
            above = circumstances(self._parses[lead_in.start])
            is_subject = not lead_in.modals and sentence.modals[0].start == 0
            subject = lead_in.text.rstrip(":— ") if is_subject else ""
        for modal in sentence.modals:
            cut, kind, items = self._list_of(sentence, modal, below)
            roles = Roles(parse, modal, cut)
            subject = "" if modal.imperative else roles.subject or subject
            listed = {kind: tuple(filter(None, (bare_item(i, parse.language) for i in items)))}
            yield Provision(
                modal.force,
                modal,
                sentence,
                self._index,
                subject,
                self._topic if roles.refers_back(subject) else "",
                roles.action,
                listed.get("item", ()),
                (*above["condition"], *roles.conditions, *listed.get("condition", ())),
                (*above["exception"], *roles.exceptions, *listed.get("exception", ()), *provisos),
                self._text[sentence.start : self._sentences[after - 1].end],
            )
            if subject and subject.lower() not in parse.language["stop"] and not modal.subordinate:
                self._topic = subject

    def _list_of(
        self, sentence: Sentence, modal: Modal, below: list[Sentence]
    ) -> tuple[int, str, list[str]]:
        """Where in the sentence a modal's list begins, what it is a list of, and its items."""
        text, parse = sentence.text, self._parses[sentence.start]
        if below and modal is leading_modal(sentence):
            kind = listed_circumstance(parse)
            items = [
                item.text for item in below if item.inherited or (kind and item.lead_in is sentence)
            ]
            return len(text), kind or "item", items
        later = [
            m.clause[0] for m in sentence.modals if m.start > modal.start and not m.subordinate
        ]
        cut, items = inline_items(text[: min(later, default=len(text))], modal.end)
        kind = listed_circumstance(Parse(text[:cut], parse.language)) if items else None
        return cut, kind or "item", items

    def _list_end(self, at: int) -> int:
        """The index of the first sentence after the one at `at` and its list."""
        after = at + 1
        while after < len(self._sentences) and _is_under(
            self._sentences[after], self._sentences[at]
        ):
            after += 1
        return after

    def _provisos(self, at: int) -> tuple[list[str], int]:
        """The sentences from `at` on that make an exception, and the index after them."""
        provisos: list[str] = []
        while at < len(self._sentences) and len(provisos) < MOST_PROVISOS:
            start = self._sentences[at].start
            if not self._parses[start].cue("exception_sentence"):
                break
            at = self._list_end(at)
            provisos.append(self._text[start : self._sentences[at - 1].end])
        return provisos, at


def _is_under(sentence: Sentence, lead_in: Sentence) -> bool:
    above = sentence.lead_in
    return above is not None and (above is lead_in or _is_under(above, lead_in))
