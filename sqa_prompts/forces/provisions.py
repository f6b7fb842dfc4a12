"""Read the provisions of passages: who must do what, when, and with what exceptions."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from sqa_prompts.forces.clauses import Clause, Parse
from sqa_prompts.forces.force import Force, Modal, Passages, Sentence, texts_of
from sqa_prompts.forces.language import Language
from sqa_prompts.forces.lexicon import Lexicon
from sqa_prompts.forces.modals import subject_of
from sqa_prompts.forces.sentences import (
    inline_items,
    leading_modal,
    listed_circumstance,
    parsed_sentences,
)

_KINDS = {"condition": "condition", "time": "condition", "exception": "exception"}

MOST_PROVISOS = 3  # following sentences that are read as exceptions
LONGEST_CACHED = 10_000  # characters


@dataclass(frozen=True)
class Provision:
    """One rule: a modal and the parts that go with it. All its texts are verbatim."""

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
    """Return one provision for each modal in the passages, in reading order."""
    lexicon = lexicon or Lexicon.load()
    provisions: list[Provision] = []
    for index, text in enumerate(texts_of(passages)):
        read = _read_cached if len(text) <= LONGEST_CACHED else _read
        provisions += read(text, index, lexicon)
    return provisions


def _read(text: str, index: int, lexicon: Lexicon) -> tuple[Provision, ...]:
    return tuple(_Passage(text, index, lexicon).provisions())


# An experiment checks many responses against the same passages.
_read_cached = lru_cache(maxsize=512)(_read)


class _Passage:
    """Reads the provisions of one passage."""

    def __init__(self, text: str, index: int, lexicon: Lexicon) -> None:
        self._text, self._index = text, index
        read = list(parsed_sentences(text, lexicon, None))
        self._sentences = [sentence for sentence, _ in read]
        self._parses = {sentence.start: parse for sentence, parse in read}
        self._topic = ""  # the last subject that was not a pronoun

    def provisions(self) -> Iterator[Provision]:
        for at, sentence in enumerate(self._sentences):
            if sentence.modals:
                yield from self._provisions_of(at, sentence)
            elif not sentence.lead_in:
                self._topic = _plain_subject(self._parses[sentence.start]) or self._topic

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
            above = _circumstances(self._parses[lead_in.start])
            is_subject = not lead_in.modals and sentence.modals[0].start == 0
            subject = lead_in.text.rstrip(":— ") if is_subject else ""
        for modal in sentence.modals:
            cut, kind, items = self._list_of(sentence, modal, below)
            roles = _Roles(parse, modal, cut)
            subject = "" if modal.imperative else roles.subject or subject
            listed = {kind: tuple(filter(None, (_bare_item(i, parse.language) for i in items)))}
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
        """Return where a modal's list begins in the sentence, its kind, and its items."""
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
        """Return the index of the first sentence after the one at `at` and its list."""
        after = at + 1
        while after < len(self._sentences) and _is_under(
            self._sentences[after], self._sentences[at]
        ):
            after += 1
        return after

    def _provisos(self, at: int) -> tuple[list[str], int]:
        """Return the sentences from `at` on that make an exception, and the next index."""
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


class _Roles:
    """The subject, action, conditions and exceptions of one modal.

    `cut` is the character at which a list inside the sentence begins.
    """

    def __init__(self, parse: Parse, modal: Modal, cut: int) -> None:
        self._parse = parse
        spans = parse.tokens.spans
        own = [at for at, (start, _) in enumerate(spans) if modal.start <= start < modal.end]
        low, high = modal.clause[0], min(modal.clause[1], cut)
        places = [at for at, (start, _) in enumerate(spans) if low <= start < high]
        self._verb = next((at for at in own if parse.has(at, "modal")), own[0])
        self._clause = parse.clauses[self._verb]
        subject = [] if modal.imperative else [p for p in subject_of(own, parse) if p in places]
        after = [at for at in places if at > own[-1]]
        if modal.imperative and modal.force == "obligation" and not parse.has(own[0], "adverb"):
            after = [*own, *after]  # the verb is both the force and the action
        elif subject and after and subject[0] <= after[0] + 1 and subject[-1] >= after[0]:
            after = [at for at in after if at > subject[-1]]
        elif (verb := self._clause.verb) is not None and verb < own[0] and not parse.text_of(after):
            after = [at for at in places if verb < at < own[0] and at not in subject]
        self.subject, self.action = parse.text_of(subject), parse.text_of(after)
        self._first_of_action = next(filter(parse.tokens.is_word, after), own[-1])
        self._last = own[-1]
        found = _circumstances(parse, self._governs, cut)
        self.conditions, self.exceptions = found["condition"], found["exception"]

    def refers_back(self, subject: str) -> bool:
        """Return whether the subject is a real pronoun, unlike in "it is forbidden to"."""
        parse = self._parse
        if subject.lower() not in parse.language["pronoun"]:
            return False
        if parse.has(self._verb, "modal") or subject.lower() not in parse.language["empty_subject"]:
            return True
        opens = parse.has(self._first_of_action, "that", "infinitive_marker")
        return not (
            opens
            or parse.has(self._last, "infinitive_marker")
            or parse.tokens.at(self._last + 1) == ","
        )

    def _governs(self, clause: Clause, at: int) -> bool:
        """Return whether a condition or exception in `clause` at `at` belongs to this modal."""
        while (
            clause.parent
            and clause is not self._clause
            and clause.kind not in (*_KINDS, "relative")
        ):
            clause = clause.parent
        if clause is self._clause:
            return True
        # A condition that opens the sentence also holds for the clauses joined by "and".
        joined = self._clause.sibling
        while joined and joined is not clause:
            joined = joined.sibling
        return joined is not None and at < (joined.verb or 0)


def _circumstances(
    parse: Parse, wanted: Callable[[Clause, int], bool] = lambda *_: True, cut: int | None = None
) -> dict[str, list[str]]:
    """Return the conditions and the exceptions that begin before the character `cut`."""
    stretches = [
        (*parse.extent(clause), _KINDS[clause.kind], clause.parent)
        for clause in dict.fromkeys(parse.clauses)
        if clause.kind in _KINDS and clause.parent
    ]
    for match in parse.language.cue("condition_phrase", "exception_phrase").find(parse.tokens):
        kind = match.phrase.sense.removesuffix("_phrase")
        stretches.append((match.first, match.last, kind, parse.clauses[match.first]))
    found: dict[str, list[str]] = {"condition": [], "exception": []}
    end = -1
    for first, last, kind, clause in sorted(stretches, key=lambda s: (s[0], -s[1])):
        places = [
            p for p in range(first, last + 1) if cut is None or parse.tokens.spans[p][0] < cut
        ]
        if (
            first > end
            and clause
            and wanted(clause, first)
            and sum(map(parse.tokens.is_word, places)) > 1
        ):
            found[kind].append(parse.text_of(places))
            end = last
    return found


def _plain_subject(parse: Parse) -> str:
    """Return the subject of a sentence with no force, if an auxiliary shows where it ends."""
    verb = next((c.verb for c in parse.clauses if c.kind == "main" and c.verb), None)
    subject = parse.text_of(subject_of([verb], parse)) if verb else ""
    return "" if subject.lower() in parse.language["stop"] else subject


def _bare_item(item: str, language: Language) -> str:
    """Return a list item without the punctuation and the "and" that join it to others."""
    item = item.strip(" \t\r\n.,;:")
    words = item.split()
    if len(words) > 1 and words[-1] in language["coordinator"]:
        item = item.removesuffix(words[-1])
    elif len(words) > 1 and words[0] in language["coordinator"]:
        item = item.removeprefix(words[0])
    return item.strip(" \t\r\n,;")
