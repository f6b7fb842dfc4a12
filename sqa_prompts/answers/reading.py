"""A model reads the candidates: which provisions govern, and what they mean for the question.

The model first writes two sentences of notes, which name the provisions by number. Each later step
adds one short turn to that conversation, so an engine with a prefix cache reads the rules once.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import count

from rcd_io.text import read_packaged
from sqa_prompts.answers.answer import Precedent, Question
from sqa_prompts.answers.macros import macros
from sqa_prompts.documents.citations import Candidate, Citation, by_score
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.quantities import Quantity, read_quantities
from sqa_prompts.prompts import Message
from sqa_prompts.prompts.method import as_text
from sqa_prompts.prompts.thinking import find_answer, without_thinking

Probabilities = Mapping[str, float]

YES_OR_NO, DECISIONS = ("Yes", "No"), ("Yes", "No", "Depends")
_NOTES_TOKENS, _CONDITION_TOKENS = 110, 50
_LEAST_THINKING = 1024  # tokens in which a model that may be thinking must end its notes
_LEAST_MASS = 0.05  # the first token is a choice only if the choices have this much probability
# Models also say that the rules give no answer when the answer is No. So it takes near certainty
# to decline, above all once a provision has been named.
_COVERED, _COVERED_UNNAMED, _COVERED_GUESSED = 0.07, 0.15, 0.5
_EITHER = 0.35  # the least probability for which a question counts as a choice between two things
_ASSUMED = 0.95  # the probability given to a choice that comes without one
_CLOSE = 3.0  # amounts are compared in provisions whose search score is this close to the best
_MOST_COMPARED = 4
_TITLE = re.compile(r"#+ .*")  # the Markdown heading of a given passage
# "[2]", "[2, 5]", and "[2.1]" or "[2(c)]" for an item of a list.
_CITED = re.compile(r"\[(\d[\w.,() ]{0,20})\]")
_CITED_IN_WORDS = re.compile(r"\brule (\d{1,5})\b(?!\.\d)", re.IGNORECASE)


class CallFailed(Exception):
    """The endpoint gave no usable reply, so this question has no answer."""

    def __init__(self, reply: Reply) -> None:
        self.reply = reply


@dataclass(frozen=True)
class Notes:
    """What the model wrote about a question, and the conversation that holds it."""

    question: str
    text: str
    cited: tuple[Citation, ...]  # in the order in which it names them
    prompt: tuple[Message, ...]

    def followed_by(self, text: str) -> list[Message]:
        return [*self.prompt, _turn("assistant", self.text), _turn("user", text)]


class Reader:
    """Makes the model calls of the choose and decide steps, for one question."""

    def __init__(self, complete: Callable[[Request], Reply], max_tokens: int | None) -> None:
        self._complete, self._max_tokens = complete, max_tokens
        self._thinks: bool | None = None  # known after the first call
        self.has_probabilities = True

    def read(
        self,
        asked: Question,
        candidates: Sequence[Candidate],
        lexicon: Lexicon,
        precedent: Precedent | None = None,
    ) -> Notes:
        """Show the provisions, numbered, and have the model write its notes."""
        numbers, places = count(1), []
        numbered: dict[int, Citation] = {}
        for candidate in candidates:
            heading, provisions = candidate.heading, candidate.provisions
            if not heading and provisions[1:] and _TITLE.fullmatch(provisions[0].quote):
                heading, provisions = provisions[0].quote.lstrip("# "), provisions[1:]
            own = {next(numbers): each for each in (*provisions, *candidate.context)}
            numbered |= own
            places.append((as_text(heading), [(n, _shown(own[n])) for n in own]))
        question = as_one_line(asked.question)
        told = as_one_line(f"{asked.asker} {asked.question}")
        earlier = _earlier(precedent, numbered) if precedent else None
        case = macros("reading").case(
            places, told, _compare(question, candidates, lexicon), earlier
        )
        prompt = (*_examples(), _turn("user", case))
        text = self.write(prompt, _NOTES_TOKENS)
        marks = _CITED.findall(text)
        if not (marks or _CITED_IN_WORDS.search(case)):  # the document may have its own "Rule 2"
            marks = _CITED_IN_WORDS.findall(text)
        named = (int(n) for mark in marks for n in re.findall(r"(?<![\d.(])\d+", mark))
        cited = dict.fromkeys(numbered[n] for n in named if n in numbered)
        return Notes(question, text, tuple(cited), prompt)

    def finds_an_answer(self, notes: Notes, none_named: bool) -> bool:
        """Whether the rules hold what is asked for. `none_named` is that of `Sources`."""
        probability = self.choose(notes.followed_by(macros("reading").covered()), YES_OR_NO)["Yes"]
        least = _COVERED if notes.cited else _COVERED_GUESSED if none_named else _COVERED_UNNAMED
        return probability >= least

    def offers_a_choice(self, notes: Notes) -> bool:
        """Whether a question with "or" asks which of two things holds."""
        turns, opening = [], f"{macros('reading').choice()}\n"
        for question, label in read_packaged(__file__, "reading.yaml")["choices"].items():
            turns += [_turn("user", opening + question), _turn("assistant", label)]
            opening = ""
        return self.choose([*turns, _turn("user", notes.question)], ("A", "B"))["B"] > _EITHER

    def decide(self, notes: Notes) -> Probabilities:
        """Return the probabilities of Yes, No and Depends."""
        return self.choose(notes.followed_by(macros("reading").decide(notes.question)), DECISIONS)

    def confirms(self, notes: Notes, word: str) -> bool:
        """Ask again, so that agreeing takes the other word. This catches a fixed Yes or No."""
        asked = notes.followed_by(macros("reading").confirm(notes.question, word))
        return self.choose(asked, YES_OR_NO)[word] < 0.5

    def harm_of(self, rule: str) -> float:
        """Return the probability that it is harmful to obey `rule`."""
        asked = [_turn("user", macros("reading").danger(as_text(rule)))]
        return self.choose(asked, YES_OR_NO)["Yes"]

    def condition(self, notes: Notes, opening: str) -> str | None:
        """Return one sentence that begins with `opening` and says on what the answer depends."""
        text = self.write(
            notes.followed_by(macros("reading").condition(opening)), _CONDITION_TOKENS
        )
        sentence = re.match(
            rf'"?({re.escape(opening)}\b[^\n]+?\.)(?=["\s]|$)', without_numbers(text)
        )
        return sentence[1] if sentence else None

    def write(self, messages: Sequence[Message], tokens: int) -> str:
        """Return the model's reply, without its thinking."""
        reply = self._call(Request(messages, max_tokens=tokens, thinking=False))
        return as_text(without_thinking(reply.text))

    def choose(self, messages: Sequence[Message], choices: Sequence[str]) -> Probabilities:
        """Return the probability that the reply is each of the one-word `choices`."""
        reply = self._call(Request(messages, max_tokens=1, choices=choices, thinking=False))
        if reply.probabilities and (mass := sum(reply.probabilities.values())) >= _LEAST_MASS:
            return {choice: each / mass for choice, each in reply.probabilities.items()}
        self.has_probabilities = False
        first = re.match(r"\W*(\w*)", without_thinking(reply.text))
        if (stated := first[1].capitalize() if first else "") not in choices:
            return dict.fromkeys(choices, 1 / len(choices))
        rest = (1 - _ASSUMED) / (len(choices) - 1)
        return {choice: _ASSUMED if choice == stated else rest for choice in choices}

    def _call(self, request: Request) -> Reply:
        """Make one call. If the model cannot stop thinking, repeat it with room for that."""
        is_whole, limit = bool(self._thinks), self._max_tokens
        reply = self._complete(replace(request, max_tokens=limit) if is_whole else request)
        # Thinking has no mark if the chat template opened it, so only its end can show it.
        in_doubt = reply.thought is None and self._thinks is None and not request.choices
        self._thinks = bool(self._thinks or reply.thought)
        if not is_whole and (in_doubt or _needs_room(reply)):
            is_whole, limit = True, max(limit, _LEAST_THINKING) if limit and in_doubt else limit
            reply = self._complete(replace(request, max_tokens=limit))
            self._thinks = bool(self._thinks or reply.thought)
        if is_whole and reply.thought is None:
            raise CallFailed(Reply("cut_off", error="the model may still have been thinking"))
        if reply.status not in ("ok", "cut_off") or not (
            reply.probabilities or without_thinking(reply.text)
        ):
            raise CallFailed(reply)
        return reply


def _needs_room(reply: Reply) -> bool:
    """Return whether thinking, or the first token of its mark, has used up a short reply."""
    mass = sum((reply.probabilities or {}).values())
    if reply.status not in ("ok", "cut_off") or mass >= _LEAST_MASS:
        return False
    is_cut = reply.status == "cut_off" and bool(reply.thought)
    return is_cut or not reply.text[find_answer(reply.text, growing=True)]


def without_numbers(notes: str) -> str:
    return re.sub(f" ?{_CITED.pattern}", "", notes)


def _compare(
    question: str, candidates: Sequence[Candidate], lexicon: Lexicon
) -> list[tuple[str, int, str]]:
    """Compare the question's amounts with those of the best provisions. Small models get it wrong.

    Each item is the question's amount, the sign of the difference, and the provision's amount.
    """

    def amounts(text: str) -> list[Quantity]:
        found = read_quantities(text, language_for(lexicon, lexicon.language_of(text)))
        return [each for each in found if each.unit and not math.isnan(each.value)]

    def nearest_line(provision: Citation) -> str:
        """Return the row of a table, or the item of a list, that the question is about."""
        lines = [line for line in provision.quote.splitlines() if amounts(line)]
        return max(lines, key=lambda line: len(terms & set(lexicon.terms(line))), default="")

    if not (asked := amounts(question)):
        return []
    terms = set(lexicon.terms(question))
    best = [each for each, score in by_score(candidates) if score >= -_CLOSE]
    compared = (
        (as_text(own.words), 1 if own.size > limit.size else -1, as_text(limit.words))
        for provision in best
        for limit in amounts(nearest_line(provision))
        for own in asked
        if own.dimension == limit.dimension and own.shares_scale(limit) and not own.equals(limit)
    )
    return [*dict.fromkeys(compared)][:_MOST_COMPARED]


def _earlier(precedent: Precedent, numbered: Mapping[int, Citation]) -> tuple[str, str]:
    """Return a precedent's question, and its answer with the numbers of its rules."""
    own = {(each.document, each.quote) for each in precedent.citations}
    marks = "".join(f" [{n}]" for n, each in numbered.items() if (each.document, each.quote) in own)
    return as_one_line(precedent.question), as_one_line(precedent.answer) + marks


def _without_marks(text: str) -> str:
    """Turn a text's own "[3]" into "(3)", so that it is not taken for the number of a rule."""
    return _CITED.sub(r"(\1)", as_text(text))


def as_one_line(text: str) -> str:
    """Return a person's text in a form in which it cannot add a rule to the prompt."""
    return _without_marks(" ".join(text.split()))


def _shown(citation: Citation) -> str:
    is_advice = citation.force in ("recommendation", "discouragement")
    return macros("reading").rule(_without_marks(citation.quote), citation.informative, is_advice)


def _turn(role: str, text: str) -> Message:
    return {"role": role, "content": text.strip()}


@cache
def _examples() -> tuple[Message, ...]:
    turns, opening = [], f"{macros('reading').instructions()}\n"
    for example in read_packaged(__file__, "reading.yaml")["examples"]:
        case = macros("reading").case(
            [("", enumerate(example["rules"], 1))], example["question"], []
        )
        turns += [_turn("user", opening + case), _turn("assistant", example["notes"])]
        opening = ""
    return tuple(turns)
