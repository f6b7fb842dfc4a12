"""Draft a dataset: read the rules, choose a balanced set, and have a model reword the questions.

Word rules make every question, answer and canard. The model only improves a question's wording,
and its version is used only if the row's answer still holds. So a weak model cannot spoil a row.
"""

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
from sqa_prompts.experiments.calls import CachedEndpoint, Call, digest
from sqa_prompts.experiments.drafts.frames import (
    Capitals,
    Framed,
    any_of,
    one_line,
    questions_and_canard,
    wordings,
)
from sqa_prompts.experiments.journal import Journal, open_journal
from sqa_prompts.experiments.overlap import BINDING, words
from sqa_prompts.forces import Lexicon, Provision, read_forces, read_provisions
from sqa_prompts.forces.questions import cues_for
from sqa_prompts.forces.relevance import read_question
from sqa_prompts.prompts import Constraint
from sqa_prompts.prompts.method import as_text
from sqa_prompts.prompts.response import Line
from sqa_prompts.prompts.thinking import without_thinking

MAX_ROWS = 5000
_MIN_WORDS, _SHORT_WORDS, _MAX_WORDS = 4, 28, 70  # of a provision
_MIN_SHARED_TERMS = 0.7  # the share of a rewording's terms that must come from the framed question
_REVERSING_CUES = ("omitting", "lacking", "negations")  # words such as "skip" and "without"
_PROMPTS = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), trim_blocks=True
)
_ONE_LINE = Constraint((Line("Question:", "Question", "text"),), max_chars=200)
_LABEL = re.compile(r"^\W*(?:question\W{0,2}:\W*)?", re.IGNORECASE)
_DIGITS = re.compile(r"\d+")

PathLike = str | os.PathLike[str]


@dataclass(frozen=True, eq=False)
class Rule:
    """A provision that can become a row, with its canard and its possible questions."""

    provision: Provision
    passage: Passage
    span: Span
    canard: str
    questions: list[Framed]
    neighbours: list[Provision] = field(repr=False)  # all provisions of its passage

    @cached_property
    def text(self) -> str:
        return one_line(self.provision.quote)

    @property
    def language(self) -> str:
        return self.provision.sentence.language

    @property
    def binding(self) -> bool:
        return self.provision.force in BINDING

    @property
    def is_simple(self) -> bool:
        """Whether it is short and refers to no other text."""
        refers = any_of(wordings()[self.language]["pointers"]).search(self.text)
        return len(self.text.split()) <= _SHORT_WORDS and not refers and not {*"§("} & {*self.text}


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

    Until the file is written, the calls are saved in a folder beside it, so that a rerun resumes.
    """
    out, spec, lexicon = Path(out), endpoint or EndpointSpec(), lexicon or Lexicon.load()
    require_sheet_name(out)
    _refuse_to_overwrite(out)
    if not 1 <= rows <= MAX_ROWS:
        raise InputError(f"a draft has from 1 to {MAX_ROWS:,} rows, not {rows:,}")
    rules = _read_rules(paths, lexicon, progress)
    picked, calls = _Picker(rules, seed).pick(rows), out.with_name(f".{out.name}.calls")
    chosen = [(rule, picked[rule]) for rule in rules if rule in picked]  # in reading order
    with open_endpoint(spec) as opened, open_journal(calls) as journal:
        reworded = _reword(chosen, CachedEndpoint.online(spec, opened), journal, progress)
        drafted = []
        for (rule, framed), question in zip(chosen, reworded, strict=True):
            if question != framed.question and is_rewording(question, framed, rule, lexicon):
                drafted.append(_row(rule, framed, question, opened.model))
            else:
                drafted.append(_row(rule, framed, framed.question, "rules"))
        _refuse_to_overwrite(out)
        write_sheet(drafted, out, ticked=("reviewed",))
    shutil.rmtree(calls)
    if len(drafted) < rows:
        logging.warning("the documents gave only %d of the %d rows", len(drafted), rows)
    return drafted


def _refuse_to_overwrite(out: Path) -> None:
    if out.exists():
        raise InputError(
            f"{out} exists, and may hold corrections; name another --out, or remove it"
        )


def _row(rule: Rule, framed: Framed, question: str, worded_by: str) -> dict[str, Any]:
    """Return the dataset's row. The columns that a person corrects come first."""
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


# Reading the rules.


def _read_rules(paths: Iterable[PathLike], lexicon: Lexicon, progress: bool) -> list[Rule]:
    """Return the documents' rules in reading order, without duplicates."""
    found = find_documents(paths)
    rules: dict[str, Rule] = {}
    with terminal.progress("Documents", len(found), show=progress) as advance:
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


def rules_of(document: Document, lexicon: Lexicon) -> Iterator[Rule]:
    """Yield the provisions of the document that can become rows."""
    own = lexicon.with_meanings(document.meanings, capitals_only=document.capitals_only)
    text = "\n".join(passage.text for passage in document.passages)
    capitals = Capitals(text, document.language, lexicon)
    for passage in document.passages:
        provisions = [] if passage.informative else read_provisions([passage.text], lexicon=lexicon)
        for provision in filter(_stands_alone, provisions):
            sentence, span = provision.sentence, passage.span_at(provision.sentence.start)
            # A row does not carry its document's definitions, so they must not change its force.
            forces = [modal.force for modal in sentence.modals]
            if span.informative or (
                own is not lexicon
                and read_forces(sentence.text, lexicon=own, language=sentence.language) != forces
            ):
                continue
            questions, canard = questions_and_canard(provision, capitals, lexicon)
            if questions and canard:
                yield Rule(provision, passage, span, canard, questions, provisions)


def _stands_alone(provision: Provision) -> bool:
    """Return whether it is a sentence's main rule, and can be understood without other text."""
    sentence = provision.sentence
    wording = wordings().get(sentence.language)
    main = next((modal for modal in sentence.modals if not modal.subordinate), None)
    return (
        wording is not None
        and provision.force in wording["changes"]
        and provision.modal is main
        and _MIN_WORDS <= len(provision.quote.split()) <= _MAX_WORDS
        and sentence.text[0].isupper()
        and not provision.quote.endswith(":")
        and "|" not in provision.quote  # a row of a table
        and not _refers_back(provision, wording)
    )


def _refers_back(provision: Provision, wording: dict[str, Any]) -> bool:
    """Return whether it needs the sentence before. The "It" of "It is forbidden to" does not."""
    text, vague = provision.sentence.text, any_of(wording["vague"])
    first, second, *rest = [*re.findall(r"\w+|,", text.lower()), "", ""]
    if first in wording["impersonal"] and second in wording["copulas"]:
        return not set(rest[1:4]) & set(wording["complements"])
    return bool(vague.match(text) or provision.antecedent or vague.match(provision.subject))


class _Picker:
    """Picks rules evenly: binding and not, and over documents, forces and passages."""

    def __init__(self, rules: Sequence[Rule], seed: int) -> None:
        self._seed, self._size = seed, len(rules)
        self._picked: dict[Rule, Framed] = {}
        self._asked: set[str] = set()
        self._counts: Counter[tuple[object, ...]] = Counter()
        self._groups: dict[tuple[bool, str, str], list[Rule]] = defaultdict(list)
        seen: Counter[str] = Counter()

        def number_in_passage(rule: Rule) -> int:
            seen[rule.passage.text] += 1
            return seen[rule.passage.text]

        # Simple rules come first, and a passage's second rule comes after every passage's first.
        shuffled = sorted(rules, key=lambda rule: (not rule.is_simple, digest([seed, rule.text])))
        for rule in sorted(shuffled, key=number_in_passage):
            self._groups[rule.binding, rule.passage.document, rule.provision.force].append(rule)

    def pick(self, rows: int) -> dict[Rule, Framed]:
        """Return rules with a question each: up to a third open, and the rest half yes, half no."""
        open_rows = (min(rows, self._size) + 1) // 3
        while len(self._picked) < open_rows and self._pick_one(None):
            pass
        # The order is yes, no, no, yes. Binding and other rules alternate, so with yes, no, yes, no
        # every binding rule would get the same answer.
        for at in range(rows - len(self._picked)):
            if not self._pick_one("yes" if at % 4 in (0, 3) else "no"):
                break
        while len(self._picked) < rows and self._pick_one(None):
            pass
        return self._picked

    def _pick_one(self, opening: str | None) -> bool:
        """Pick a question with this answer from the least used group. False if none is left."""

        def traits(group: tuple[bool, str, str]) -> list[tuple[object, ...]]:
            binding, name, force = group
            return [("binding", binding), ("document", name), (force, opening), ("force", force)]

        for group in sorted(self._groups, key=lambda g: [self._counts[t] for t in traits(g)]):
            for rule in self._groups[group]:
                unused = (each for each in rule.questions if each.question not in self._asked)
                if fitting := [each for each in unused if each.opening == opening]:
                    framed = min(fitting, key=lambda each: digest([self._seed, each.question]))
                    self._picked[rule] = framed
                    self._asked.add(framed.question)
                    self._groups[group].remove(rule)
                    self._counts.update(traits(group))
                    return True
        return False


# The model's rewording.


def _reword(
    chosen: Sequence[tuple[Rule, Framed]], cached: CachedEndpoint, journal: Journal, progress: bool
) -> list[str]:
    """Return the model's wording of each question, or "" where it wrote no question."""
    assert cached.endpoint is not None
    constraint = _ONE_LINE if cached.endpoint.enforces_lines else None
    template, replies = _PROMPTS.get_template("rewording.j2"), dict[int, Reply]()

    def request(rule: Rule, framed: Framed) -> Request:
        examples = wordings()[rule.language]["examples"]
        prompt = template.render(text=as_text(framed.question), examples=examples)
        return Request([{"role": "user", "content": prompt}], constraint=constraint)

    def receive(at: int, call: Call) -> None:
        replies[at] = call.reply
        advance(1)

    with terminal.progress("Questions", len(chosen), show=progress) as advance:
        calls = ((at, request(*each), 1) for at, each in enumerate(chosen))
        cached.complete_all(calls, journal, receive)
    if failed := [reply.error for reply in replies.values() if reply.status == "failed"]:
        raise InputError(
            f"{len(failed)} of {len(chosen)} calls failed (the first: {failed[0]!r}); "
            "the same command tries only those again"
        )
    return [_first_question(replies[at].text) for at in range(len(chosen))]


def _first_question(text: str) -> str:
    before, mark, _ = without_thinking(text).partition("?")
    return one_line(_LABEL.sub("", before.rpartition("\n")[2])) + mark if mark else ""


def is_rewording(question: str, framed: Framed, rule: Rule, lexicon: Lexicon) -> bool:
    """Return whether the question asks the same as the framed one, so that the answer holds."""
    texts = question, framed.question
    new, old = (set(lexicon.terms(text, rule.language)) for text in texts)
    after, before = (read_question(text, rule.neighbours, lexicon) for text in texts)
    negation = any_of(wordings()[rule.language]["positives"])
    cues = [cues_for(lexicon, rule.language)[name] for name in _REVERSING_CUES]
    said = iter(words(question))
    return (
        all(word in said for word in words(framed.frame))  # the frame's words, in their order
        and len(question) <= 1.2 * len(framed.question)  # a small model may loop
        and len(new & old) >= max(_MIN_SHARED_TERMS * len(new), len(old) / 2)
        and not (new - old) & set(lexicon.terms(framed.gap, rule.language))  # reveals the answer
        and set(_DIGITS.findall(question)) <= set(_DIGITS.findall(framed.question))
        and negation.findall(question) == negation.findall(framed.question)
        and after.governing is rule.provision
        and all(getattr(after, n) == getattr(before, n) for n in ("language", "polar", "stance"))
        and all(len(cue.findall(question)) == len(cue.findall(framed.question)) for cue in cues)
    )
