"""A provision with another force."""

from sqa_prompts.drafts.wording import any_of, in_case_of, one_line, wordings
from sqa_prompts.forces import Lexicon, Provision, read_forces


def canard_of(provision: Provision, lexicon: Lexicon) -> str | None:
    """Its quote with one word of force changed; None unless the reader finds the force changed."""
    sentence, modal = provision.sentence, provision.modal
    changes = wordings()[sentence.language]["changes"][provision.force]
    before = read_forces(sentence.text, lexicon=lexicon, language=sentence.language)
    place = sentence.modals.index(modal)
    for found in any_of(changes).finditer(sentence.text, modal.start, modal.clause[1]):
        other = in_case_of(found[0], changes[found[0].lower()])
        text = sentence.text[: found.start()] + other + sentence.text[found.end() :]
        after = read_forces(text, lexicon=lexicon, language=sentence.language)
        # Added words, such as "where possible", weaken a rule and leave its verb.
        if found[0] in other.split() or (after != before and after[:place] == before[:place]):
            return one_line(provision.quote.replace(sentence.text, text, 1))
    return None
