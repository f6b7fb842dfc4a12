"""The words that an answer starts with: the decision, then the provision up to its modal verb.

The word lists are in guard.yaml. A user's `guard:` sections add to them.
"""

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from rcd_io.errors import InputError
from rcd_io.text import read_packaged
from sqa_prompts.forces import Force, Lexicon, Provision
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.forces.questions import cues_for, read_wording
from sqa_prompts.forces.wordlists import merged_section
from sqa_prompts.prompts.method import as_text

Phrase = Annotated[str, Field(min_length=1, max_length=40)]
Strength = Literal["binding", "advice"] | Force
STRENGTHS: dict[Force, Strength] = {
    "obligation": "binding",
    "prohibition": "binding",
    "recommendation": "advice",
    "discouragement": "advice",
}


Decision = Literal["yes", "no", "depends"]

LONGEST = 400  # characters
_NEXT_WORD = re.compile(r"[*_]*,? +[*_]*[^\W_](?:[\w'’-]|(?<=\d)[.,:](?=\d)){0,40}")
_MOST_DISTINCT_WORDS = 8
_BEFORE_A_VERB = ("modal", "negation", "infinitive_marker")
# Which of the language's phrases follows a decision, by what is asked and the provision's force.
# Only where the phrase says the same as the decision: "Do I have to?" "Yes, it is required."
_PHRASES = {
    ("required", "yes", "obligation"): "glosses",
    ("required", "no", "recommendation"): "denials",
    ("required", "no", "permission"): "denials",
    ("required", "no", "exemption"): "glosses",
    ("should", "yes", "obligation"): "glosses",
    ("should", "no", "prohibition"): "glosses",
    ("optional", "no", "obligation"): "glosses",
    ("optional", "yes", "recommendation"): "denials",
    ("merely", "no", "obligation"): "glosses",
    ("merely", "no", "prohibition"): "glosses",
    ("forbidden", "yes", "prohibition"): "glosses",
    ("forbidden", "no", "discouragement"): "denials",
    ("allowed", "no", "prohibition"): "glosses",
    ("allowed", "yes", "permission"): "glosses",
    ("allowed", "yes", "discouragement"): "contrary",
}
_MARKUP = re.compile(r"\*\*|`|(?<![\w*])\*(?=[^\W\d])|(?<=[^\W\d])\*(?!\w)")


class Move(BaseModel):
    """Words of a wrong force, and the word that gets their probability."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    words: tuple[Phrase, ...] = Field(alias="from", min_length=1)
    # One word: with "must not", every "must" that the model chose itself would get its "not".
    to: Annotated[Phrase, Field(pattern=r"^\S+$")] | None = None
    after: tuple[Phrase, ...] = ()
    unless_after: tuple[Phrase, ...] = ()


class Words(BaseModel):
    """One language's lists. Without any, an answer still starts in the provision's words."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    yes: Phrase | None = None
    no: Phrase | None = None
    depends: Phrase | None = None
    superseded: str = ""
    conflict: str = ""
    lead: Phrase | None = None
    statements: tuple[Phrase, ...] = ()
    openers: tuple[Phrase, ...] = ()
    refusals: tuple[Phrase, ...] = ()
    warnings: tuple[Phrase, ...] = ()
    abstentions: tuple[Phrase, ...] = ()
    summaries: tuple[Phrase, ...] = ()
    negations: tuple[Phrase, ...] = ()
    glosses: dict[Force, str] = {}
    denials: dict[Force, str] = {}
    contrary: dict[Force, str] = {}
    moves: dict[Strength, tuple[Move, ...]] = {}

    def moves_toward(self, force: Force) -> tuple[Move, ...]:
        shared = self.moves.get(STRENGTHS[force], ()) if force in STRENGTHS else ()
        return (*self.moves.get(force, ()), *shared)


@lru_cache(maxsize=64)
def words_for(lexicon: Lexicon, language: str) -> Words:
    """Return the built-in lists of a language, merged with the user's."""
    built_in = read_packaged(__file__, "guard.yaml").get(language, {})
    merged = merged_section(language_for(lexicon, language), "guard", built_in, _validated)
    return Words.model_validate(merged)


def _validated(section: Mapping[str, Any], where: str) -> Mapping[str, Any]:
    try:
        Words.model_validate(section)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, (where, *first['loc'])))}: {first['msg']}") from None
    return section


def opening_for(
    decision: Decision | None, question: str, force: Force | None, language: str, lexicon: Lexicon
) -> str:
    """Return the sentence that states `decision`, with a space after it, or ""."""
    words = words_for(lexicon, language)
    if decision is None or not (word := getattr(words, decision)):
        return ""
    stance = read_wording(question, cues_for(lexicon, language)).stance
    kind = _PHRASES.get((stance or "", decision, force or ""))
    phrase = getattr(words, kind).get(force) if kind else None
    return f"{word}, {phrase}. " if phrase else f"{word}. "


def start_of(
    provision: Provision, provisions: Sequence[Provision], question: str, lexicon: Lexicon
) -> str:
    """Return the provision up to its modal, and enough more to tell it from the others."""
    modal, end = provision.modal, _end_of_force(provision)
    force, rest = provision.sentence.text[modal.start : end], provision.sentence.text[end:]
    if modal.words.isupper():  # "MUST" is the document's convention, not the answer's
        force = force.lower()
    if provision.items and rest.lstrip("*_ ").startswith(":"):
        # "shall: a) close" reads on without its colon; "are prohibited: knives" does not.
        language, last = (
            language_for(lexicon, provision.sentence.language),
            force.lower().split()[-1],
        )
        force += ":" * all(last not in language[each] for each in _BEFORE_A_VERB)
        rest = " " + _item(provision, question, lexicon)
    others = [each for each in provisions if each is not provision]
    head = (
        _beginning(provision, lexicon) + force + _distinct_start(rest, provision, others, lexicon)
    )
    head = " ".join(_MARKUP.sub("", as_text(head)).split())
    return head[:1].upper() + head[1:] if head.partition(" ")[0].islower() else head  # "pH"


def _distinct_start(
    rest: str, provision: Provision, others: list[Provision], lexicon: Lexicon
) -> str:
    """Return the start of `rest`, up to the first word that no other provision has.

    After "Points should be" alone, a model could continue with another provision's action.
    """
    language, end = provision.sentence.language, 0
    theirs = set(lexicon.terms(" , ".join(each.action for each in others), language))
    for _ in range(_MOST_DISTINCT_WORDS):
        if not (word := _NEXT_WORD.match(rest, end)):
            break
        end = word.end()
        if set(lexicon.terms(word[0], language)) - theirs:
            break
    return rest[:end]


def _end_of_force(provision: Provision) -> int:
    """Return where the words of force end. In "darf … nicht" that is after "nicht"."""
    modal = provision.modal
    last = modal.words.rpartition("…")[2].strip()
    if "…" not in modal.words or last in provision.sentence.text[modal.start : modal.end]:
        return modal.end
    later = re.compile(rf"\w*{re.escape(last)}\w*").finditer(
        provision.sentence.text, modal.end, min(modal.clause[1], modal.end + LONGEST)
    )
    return max((match.end() for match in later), default=modal.end)


def _beginning(provision: Provision, lexicon: Lexicon) -> str:
    """Return the text before the modal, with its lead-in and without other rules."""
    sentence, modal = provision.sentence, provision.modal
    before = sentence.text[: modal.start]
    if (lead_in := sentence.lead_in) and lead_in.text.endswith(":"):
        before = f"{lead_in.text[:-1] if not before.strip() else lead_in.text} {before}"
    earlier = [each for each in sentence.modals if each.start < modal.start]
    in_order = language_for(lexicon, sentence.language).word_order == "subject_first"
    # In "No one shall … or may …" a negation reaches across the sentence.
    plain = (
        provision.subject and in_order and not any("…" in each.words for each in (*earlier, modal))
    )
    if plain and any(not each.subordinate for each in earlier):
        # The sentence's other rules are left out, but not an opening phrase that bears on them all.
        opener, own = (
            sentence.text[: earlier[0].start],
            sentence.text[modal.clause[0] : modal.start],
        )
        if opener.rstrip().endswith(provision.subject):
            before = opener
        elif provision.subject in own and "," not in opener:
            before = own
    if len(before) > LONGEST:
        before = "… " + before[-LONGEST:].partition(" ")[2]
    return before


def _item(provision: Provision, question: str, lexicon: Lexicon) -> str:
    """Return the list item that the question is about, or else the first item."""
    language = provision.sentence.language
    asked = set(lexicon.terms(question, language))
    shared = [len(asked & set(lexicon.terms(item, language))) for item in provision.items]
    either = cues_for(lexicon, language)["either"].search(provision.quote)  # then none stands alone
    alone = sum(map(bool, shared)) == 1 and max(shared) > 1 and not either
    item = provision.items[shared.index(max(shared)) if alone else 0]
    return item if item[:2].isupper() or language == "de" else item[:1].lower() + item[1:]
