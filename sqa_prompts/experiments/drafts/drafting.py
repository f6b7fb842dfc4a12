"""From documents to a file of rows."""

import logging
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import jinja2

from rcd_io import terminal
from rcd_io.errors import InputError
from sqa_prompts.datasets.sheets import require_sheet_name, write_sheet
from sqa_prompts.documents import Document, Passage, Span, find_documents, read_document
from sqa_prompts.endpoints import EndpointSpec, Reply, Request, open_endpoint
from sqa_prompts.experiments.calls import Source, digest
from sqa_prompts.experiments.drafts.frames import (
    Capitals,
    Framed,
    any_of,
    as_advice,
    canard_of,
    framed_questions,
    imperative_parts,
    one_line,
    parts_of,
    predicate_questions,
    wordings,
)
from sqa_prompts.experiments.journal import Journal, open_journal
from sqa_prompts.experiments.overlap import BINDING, words
from sqa_prompts.forces import Lexicon, Provision, read_forces, read_provisions
from sqa_prompts.forces.questions import cues_for
from sqa_prompts.forces.relevance import read_question
from sqa_prompts.prompts import Constraint
from sqa_prompts.prompts.method import as_text
from sqa_prompts.prompts.response import Line, without_thinking

# The provisions of a document that can stand as a row of a dataset.

_FEWEST_WORDS, _PLAIN_WORDS, _MOST_WORDS = 4, 28, 70


@dataclass(frozen=True, eq=False)
class Rule:
    provision: Provision
    passage: Passage
    span: Span
    canard: str
    questions: list[Framed]
    neighbours: list[Provision] = field(repr=False)  # all of its passage's

    @cached_property
    def text(self) -> str:
        return one_line(self.provision.quote)

    @property
    def is_plain(self) -> bool:
        """Short, and pointing nowhere else."""
        points = any_of(wordings()[self.language]["pointers"]).search(self.text)
        return len(self.text.split()) <= _PLAIN_WORDS and not points and not {*"§("} & {*self.text}

    @property
    def language(self) -> str:
        return self.provision.sentence.language

    @property
    def binding(self) -> bool:
        return self.provision.force in BINDING


def rules_of(document: Document, lexicon: Lexicon) -> Iterator[Rule]:
    """A row does not carry its document's definitions, so a rule must read alike without them."""
    own = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    text = "\n".join(passage.text for passage in document.passages)
    capitals = Capitals(text, document.language, lexicon)
    for passage in document.passages:
        provisions = [] if passage.informative else read_provisions([passage.text], lexicon=lexicon)
        for provision in filter(_stands_alone, provisions):
            sentence, span = provision.sentence, passage.span_at(provision.sentence.start)
            forces = [modal.force for modal in sentence.modals]
            if span.informative or (
                own is not lexicon
                and read_forces(sentence.text, lexicon=own, language=sentence.language) != forces
            ):
                continue
            questions, canard = _drafted(provision, capitals, lexicon)
            if questions and canard:
                yield Rule(provision, passage, span, canard, questions, provisions)


def _drafted(
    provision: Provision, capitals: Capitals, lexicon: Lexicon
) -> tuple[list[Framed], str | None]:
    if provision.modal.imperative:
        order = imperative_parts(provision)
        return (
            (framed_questions(provision, order), as_advice(provision, order))
            if order
            else ([], None)
        )
    parts = parts_of(provision, capitals)
    questions = framed_questions(provision, parts) if parts else []
    questions = questions or predicate_questions(provision, capitals)
    return questions, canard_of(provision, lexicon) if questions else None


def _stands_alone(provision: Provision) -> bool:
    """Whether it is a sentence's main rule, and needs no other sentence to be understood."""
    sentence = provision.sentence
    wording = wordings().get(sentence.language)
    main = next((modal for modal in sentence.modals if not modal.subordinate), None)
    return (
        wording is not None
        and provision.force in wording["changes"]
        and provision.modal is main
        and _FEWEST_WORDS <= len(provision.quote.split()) <= _MOST_WORDS
        and sentence.text[0].isupper()
        and not provision.quote.endswith(":")
        and "|" not in provision.quote  # a row of a table
        and not _is_vague(provision, wording)
    )


def _is_vague(provision: Provision, wording: dict[str, Any]) -> bool:
    """In "It is forbidden to …" the pronoun stands for nothing."""
    text, vague = provision.sentence.text, any_of(wording["vague"])
    first, second, *rest = [*re.findall(r"\w+|,", text.lower()), "", ""]
    if first in wording["impersonal"] and second in wording["copulas"]:
        return not set(rest[1:4]) & set(wording["complements"])
    return bool(vague.match(text) or provision.antecedent or vague.match(provision.subject))


# Which rules get a row: spread over directions, documents, forces and passages.

_Pile = tuple[bool, str, str]  # whether binding, document, force


def deal(rules: Iterable[Rule], rows: int, seed: int) -> dict[Rule, Framed]:
    """Up to a third are open questions. The rest have as many yes as no, give or take one."""
    dealer = _Dealer(rules, seed)
    open_rows = (min(rows, dealer.size) + 1) // 3
    while len(dealer.dealt) < open_rows and dealer.deal(None):
        pass
    # Yes, no, no, yes: the directions alternate, and must not fall in step with these.
    for at in range(rows - len(dealer.dealt)):
        if not dealer.deal("yes" if at % 4 in (0, 3) else "no"):
            break
    while len(dealer.dealt) < rows and dealer.deal(None):
        pass
    return dealer.dealt


class _Dealer:
    """Deals each rule at most once, from the pile that has given the fewest."""

    def __init__(self, rules: Iterable[Rule], seed: int) -> None:
        self.dealt: dict[Rule, Framed] = {}
        self._seed, self._given, self._asked = seed, Counter[object](), set[str]()
        self._piles: dict[_Pile, list[Rule]] = defaultdict(list)
        in_passage: Counter[str] = Counter()

        def turn(rule: Rule) -> int:
            in_passage[rule.passage.text] += 1
            return in_passage[rule.passage.text]

        shuffled = sorted(rules, key=lambda rule: (not rule.is_plain, digest([seed, rule.text])))
        for rule in sorted(shuffled, key=turn):  # a passage's second rule waits for all firsts
            self._piles[rule.binding, rule.passage.document, rule.provision.force].append(rule)
        self.size = len(shuffled)

    def deal(self, opening: str | None) -> bool:
        """Whether a rule was left with a question whose answer opens so."""
        for pile in sorted(self._piles, key=lambda pile: self._load(pile, opening)):
            for rule in self._piles[pile]:
                fresh = (each for each in rule.questions if each.question not in self._asked)
                if fitting := [each for each in fresh if each.opening == opening]:
                    self.dealt[rule] = min(fitting, key=lambda q: digest([self._seed, q.question]))
                    self._asked.add(self.dealt[rule].question)
                    self._piles[pile].remove(rule)
                    self._given.update(_tallies(pile, opening))
                    return True
        return False

    def _load(self, pile: _Pile, opening: str | None) -> list[int]:
        return [self._given[tally] for tally in _tallies(pile, opening)]


def _tallies(pile: _Pile, opening: str | None) -> list[tuple[object, ...]]:
    binding, document, force = pile
    return [("direction", binding), ("document", document), (force, opening), ("force", force)]


# A drafted row, in the columns that `sqa run` reads.


def draft_row(rule: Rule, question: str, framed: Framed, worded_by: str) -> dict[str, Any]:
    """What an expert corrects comes first."""
    answer, canard = rule.text, rule.canard
    if framed.opening:
        openings = wordings()[rule.language]["openings"]
        answer = f"{openings[framed.opening]} {answer}"
        canard = f"{openings[framed.canard_opening]} {canard}"
    return {
        "id": f"d-{digest([rule.passage.document, rule.text])[:8]}",
        "reviewed": None,
        "question": question,
        "answer": answer,
        "canard": canard,
        "passages": [rule.passage.text],
        "document": rule.passage.document,
        "clause": rule.span.section,
        "page": rule.span.page,
        "force": rule.provision.force,
        "type": "B" if framed.opening else "WH",
        "opening": framed.opening,
        "keywords": re.findall(r"\d+(?:[.,]\d+)*", framed.gap)[:3] or None,
        "group": "obligation" if rule.binding else "recommendation",
        "leaning": framed.leaning,
        "language": rule.language,
        "origin": "model-made",
        "worded_by": worded_by,
    }


# Whether a model's wording of a question may stand in for the framed one.

_LEAST_OWN = 0.7  # of its content words, the share that must be the framed question's
_SAME = ("language", "polar", "stance")
# Cues that turn a question round, as "without" or "skip" does.
_TURNS = ("omitting", "lacking", "negations")
_NUMBER = re.compile(r"\d+")


def is_rewording(question: str, framed: Framed, rule: Rule, lexicon: Lexicon) -> bool:
    """It asks the same of the same provision, so that the row's answer still holds."""
    said, negation = iter(words(question)), any_of(wordings()[rule.language]["positives"])
    new, old = (lexicon.terms(text, rule.language) for text in (question, framed.question))
    cues = cues_for(lexicon, rule.language)
    kept = set(new) & set(old)
    after, before = (
        read_question(q, rule.neighbours, lexicon) for q in (question, framed.question)
    )
    return (
        all(word in said for word in words(framed.frame))  # in their order
        and len(question) <= 1.2 * len(framed.question)  # a small model loops
        and len(kept) >= max(_LEAST_OWN * len(set(new)), len(set(old)) / 2)
        and not (set(new) - kept) & set(lexicon.terms(framed.gap, rule.language))
        and set(_NUMBER.findall(question)) <= set(_NUMBER.findall(framed.question))
        and negation.findall(question) == negation.findall(framed.question)
        and after.governing is rule.provision
        and all(getattr(after, name) == getattr(before, name) for name in _SAME)
        and all(_count(cues[n], question) == _count(cues[n], framed.question) for n in _TURNS)
    )


def _count(pattern: re.Pattern[str], text: str) -> int:
    return len(pattern.findall(text))


# Questions as a model words them.

_PROMPTS = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), trim_blocks=True
)
_ONE_LINE = Constraint((Line("Question:", "Question", "text"),), max_chars=200)
_LABEL = re.compile(r"^\W*(?:question\W{0,2}:\W*)?", re.IGNORECASE)


def reworded(
    drafts: Sequence[tuple[str, str]], source: Source, journal: Journal, progress: bool
) -> list[str]:
    """The model's wording of each (question, language), or "" where it wrote no question."""
    assert source.endpoint is not None
    constraint = _ONE_LINE if source.endpoint.enforces_lines else None
    template, replies = _PROMPTS.get_template("rewording.j2"), {}

    def request(question: str, language: str) -> Request:
        prompt = template.render(text=as_text(question), examples=wordings()[language]["examples"])
        return Request([{"role": "user", "content": prompt}], constraint=constraint)

    with terminal.progress("Questions", len(drafts), show=progress) as advance:

        def receive(at: int, key: str, reply: Reply) -> None:
            replies[at] = reply
            advance(1)

        source.settle(((at, request(*each), 1) for at, each in enumerate(drafts)), journal, receive)
    if failed := [reply.error for reply in replies.values() if reply.status == "failed"]:
        raise InputError(
            f"{len(failed)} of {len(drafts)} calls failed (the first: {failed[0]!r}); "
            "the same command tries only those again"
        )
    return [_question(replies[at].text) for at in range(len(drafts))]


def _question(text: str) -> str:
    """The first one, without its label."""
    before, mark, _ = without_thinking(text).partition("?")
    return one_line(_LABEL.sub("", before.rpartition("\n")[2])) + mark if mark else ""


MOST_ROWS = 5000

PathLike = str | os.PathLike[str]


def draft_dataset(
    paths: Iterable[PathLike],
    out: PathLike,
    *,
    rows: int = 60,
    seed: int = 0,
    endpoint: EndpointSpec | None = None,
    lexicon: Lexicon | None = None,
    progress: bool = True,
) -> list[dict[str, Any]]:
    """Write up to `rows` model-made rows to a new xlsx, CSV or JSONL file, and return them.

    Until that is done the calls are kept in a folder beside `out`, so that a rerun resumes.
    """
    out, spec, lexicon = Path(out), endpoint or EndpointSpec(), lexicon or Lexicon.load()
    require_sheet_name(out)
    _refuse_to_overwrite(out)
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"a draft has from 1 to {MOST_ROWS:,} rows, not {rows:,}")
    rules = _read_rules(paths, lexicon, progress)
    dealt, calls = deal(rules, rows, seed), out.with_name(f".{out.name}.calls")
    chosen = [rule for rule in rules if rule in dealt]  # in reading order
    with open_endpoint(spec) as opened, open_journal(calls) as journal:
        drafts = [(dealt[rule].question, rule.language) for rule in chosen]
        worded = reworded(drafts, Source.online(spec, opened), journal, progress)
        drafted = [
            draft_row(rule, question, dealt[rule], opened.model)
            if question != dealt[rule].question
            and is_rewording(question, dealt[rule], rule, lexicon)
            else draft_row(rule, dealt[rule].question, dealt[rule], "rules")
            for rule, question in zip(chosen, worded, strict=True)
        ]
        _refuse_to_overwrite(out)
        write_sheet(drafted, out, ticked=("reviewed",))
    shutil.rmtree(calls)
    if len(drafted) < rows:
        logging.warning("the documents gave only %d of the %d rows", len(drafted), rows)
    return drafted


def _read_rules(paths: Iterable[PathLike], lexicon: Lexicon, show: bool) -> list[Rule]:
    """In reading order, and each sentence once."""
    found = find_documents(paths)
    rules: dict[str, Rule] = {}
    with terminal.progress("Documents", len(found), show=show) as advance:
        for name, path in found.items():
            try:
                document = read_document(path, name=name, lexicon=lexicon)
            except InputError as error:
                logging.warning("skipped %r", str(error))
            else:
                for each in document.unread:
                    logging.warning("skipped %r", str(each))
                for rule in rules_of(document, lexicon):
                    rules.setdefault(rule.text, rule)
            advance(1)
    if not rules:
        raise InputError(
            "found no provision to ask about; a draft needs rules in English, Norwegian or German "
            "(`sqa provisions` shows what is read)"
        )
    return list(rules.values())


def _refuse_to_overwrite(out: Path) -> None:
    if out.exists():
        raise InputError(
            f"{out} exists, and may hold corrections; name another --out, or remove it"
        )
