"""How the guard starts an answer: a yes or no where that is settled, then the rule to its modal."""

import re

from sqa_prompts.forces import Lexicon, Provision
from sqa_prompts.forces.lexicon import language_for
from sqa_prompts.guard.words import Words, words_for
from sqa_prompts.prompts.prompt import as_text
from sqa_prompts.questions import Reading
from sqa_prompts.questions.cues import cues_for

LONGEST = 400  # characters
_NEXT_WORD = re.compile(r"[*_]*,? +[*_]*[^\W_](?:[\w'’-]|(?<=\d)[.,:](?=\d)){0,40}")
_MOST_TYING_WORDS = 8
_BEFORE_A_VERB = ("modal", "negation", "infinitive_marker")
_DENIED = {
    *(("recommendation", stance) for stance in ("required", "optional", "merely")),
    *(("discouragement", stance) for stance in ("forbidden", "allowed", "merely")),
    *(("permission", stance) for stance in ("required", "optional")),
}
_MARKUP = re.compile(r"\*\*|`|(?<![\w*])\*(?=[^\W\d])|(?<=[^\W\d])\*(?!\w)")


def openings(reading: Reading, words: Words) -> list[str]:
    """What may stand before the rule; the model chooses where there are several."""
    if reading.unsure or not (reading.polar and reading.governing and words.yes and words.no):
        return [""]
    force = reading.governing.force
    if reading.opening is None:
        # Where provisions disagree, a model that follows the question's lean must not decide.
        return [""] if reading.rivals else [f"{words.yes}. ", f"{words.no}. "]
    word = words.yes if reading.opening == "yes" else words.no
    glosses = words.contrary if reading.contrary else words.glosses
    if not reading.contrary and (force, reading.stance) in _DENIED:
        glosses = glosses | words.denials
    gloss = glosses.get(force)
    if reading.applies is False or any(rival.force != force for rival in reading.rivals):
        gloss = None
    return [f"{word}, {gloss}. " if gloss else f"{word}. "]


def start_of(provision: Provision, question: str, reading: Reading, lexicon: Lexicon) -> str:
    """The provision's own words up to its force, and on to one that ties the force to it."""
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
    others = [each for each, _ in reading.ranked if each is not provision]
    head = _beginning(provision, lexicon) + force + _tie(rest, provision, others, lexicon)
    head = " ".join(_MARKUP.sub("", as_text(head)).split())
    return head[:1].upper() + head[1:] if head.partition(" ")[0].islower() else head  # "pH"


def _tie(rest: str, provision: Provision, others: list[Provision], lexicon: Lexicon) -> str:
    """After "Points should be" alone, a model could go on with a neighbour's action."""
    language, end = provision.sentence.language, 0
    theirs = set(lexicon.terms(" , ".join(each.action for each in others), language))
    for _ in range(_MOST_TYING_WORDS):
        if not (word := _NEXT_WORD.match(rest, end)):
            break
        end = word.end()
        if set(lexicon.terms(word[0], language)) - theirs:
            break
    return rest[:end]


def _end_of_force(provision: Provision) -> int:
    """In "darf … nicht", the force is not stated before the last part is."""
    modal = provision.modal
    last = modal.words.rpartition("…")[2].strip()
    if "…" not in modal.words or last in provision.sentence.text[modal.start : modal.end]:
        return modal.end
    later = re.compile(rf"\w*{re.escape(last)}\w*").finditer(
        provision.sentence.text, modal.end, min(modal.clause[1], modal.end + LONGEST)
    )
    return max((match.end() for match in later), default=modal.end)


def _beginning(provision: Provision, lexicon: Lexicon) -> str:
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
    """The one item that the question is about, or else the first."""
    language = provision.sentence.language
    asked = set(lexicon.terms(question, language))
    shared = [len(asked & set(lexicon.terms(item, language))) for item in provision.items]
    either = cues_for(lexicon, language)["either"].search(provision.quote)  # then none stands alone
    alone = sum(map(bool, shared)) == 1 and max(shared) > 1 and not either
    item = provision.items[shared.index(max(shared)) if alone else 0]
    return item if item[:2].isupper() or language == "de" else item[:1].lower() + item[1:]


def suggested_start(question: str, reading: Reading, lexicon: Lexicon) -> str:
    """The start that the guard would make, for a prompt to ask for."""
    assert reading.governing is not None
    if reading.governing.sentence.language != reading.language:
        return ""
    settled = openings(reading, words_for(lexicon, reading.language)) if reading.opening else [""]
    return settled[0] + start_of(reading.governing, question, reading, lexicon)
