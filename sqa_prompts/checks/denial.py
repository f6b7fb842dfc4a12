"""Forces that a response denies: "not a requirement", "more than just advice"."""

from dataclasses import replace

from sqa_prompts.checks.drift import DENIAL
from sqa_prompts.checks.mark import Mark
from sqa_prompts.forces.scan import Scan

_REACH = 6  # tokens between a word of force and what denies it


def set_aside(mark: Mark, scan: Scan) -> Mark | None:
    """The mark as it stands after "rather than" or "not just"; None if it does not."""
    for first, last in scan.within("denials", range(mark.first - 2 * _REACH, mark.first + 1)):
        if last < mark.last and _is_linked(scan, last + 1, mark):
            # The lexicon may have taken the "not" of "not just recommended" for the modal's own.
            force = DENIAL[mark.force] if last >= mark.first else mark.force
            force = "recommendation" if last >= mark.first and force == "permission" else force
            if force in ("obligation", "prohibition", "exemption"):
                return replace(mark, first=first, force=DENIAL[force], faint=False)
            return replace(mark, first=first, force=force, denied=True)
    return None


def negated(mark: Mark, scan: Scan) -> Mark | None:
    """The mark with the "not" that stands before or after it; None if none does."""
    at = _negator(mark, scan)
    if at is None or mark.kind == "hedges":
        return None
    mark = replace(mark, first=min(mark.first, at), last=max(mark.last, at))
    # "Not a recommendation" advises against nothing, but "not good practice" does.
    is_named = mark.kind in ("nouns", "hints") and not scan.has("praise", mark.places)
    if is_named and mark.force == "recommendation":
        return replace(mark, denied=True)
    return replace(mark, force=DENIAL[mark.force], faint=mark.kind == "hints")


def contrasted(earlier: Mark, mark: Mark, scan: Scan) -> Mark:
    """In "required, not recommended", the last words advise against nothing."""
    is_bare = scan.tokens.at(mark.first - 1) == "," and not scan.tokens.is_word(mark.last + 1)
    if is_bare and scan.has("negators", mark.places):
        if (earlier.force, mark.force) == ("obligation", "discouragement"):
            return replace(mark, force="recommendation", denied=True)
        if (earlier.force, mark.force) == ("recommendation", "prohibition"):
            return replace(mark, force="exemption")
    return mark


def _negator(mark: Mark, scan: Scan) -> int | None:
    for at, _ in scan.within("negators", range(mark.first - _REACH, mark.last + _REACH)):
        if at < mark.first and _is_linked(scan, at + 1, mark):
            return at
        # "Pflicht ist das nicht", "det anbefales ikke".
        if at > mark.last and scan.places("trailing_links").issuperset(range(mark.last + 1, at)):
            ends = scan.has("trailing_links") and not scan.tokens.is_word(at + 1)
            if ends or mark.kind == "verbs":
                return at
    return None


def _is_linked(scan: Scan, start: int, mark: Mark) -> bool:
    between, links = range(start, mark.first), scan.places("links")
    loose = [at for at in between if at not in links and scan.tokens.at(at) != '"']
    if len(between) >= _REACH:
        return False
    if mark.kind in ("adjectives", "nouns") and len(loose) == 1:
        # One other word may stand in "does not make that choice compulsory".
        return start < loose[0] and scan.tokens.is_word(loose[0])
    return not loose
