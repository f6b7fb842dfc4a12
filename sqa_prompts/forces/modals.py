"""Find the modals of one sentence, and the force of each.

`read_modals` chooses among the phrases that match, applies negation, decides whether "may" is a
permission or a possibility, and drops the modals that only describe something.
"""

from typing import NamedTuple

from sqa_prompts.forces.clauses import Parse
from sqa_prompts.forces.force import OF_OMISSION, SENSES, Force, Modal
from sqa_prompts.forces.language import Meanings
from sqa_prompts.forces.phrases import Match

LONGEST_INVERTED = 8  # words in a subject that follows its verb

_CIRCUMSTANCES = ("condition", "exception", "time")
_DEPENDENT = (*_CIRCUMSTANCES, "question", "relative", "purpose", "complement")


def read_modals(parse: Parse, meanings: Meanings) -> tuple[Modal, ...]:
    """Return the modals of a sentence in reading order."""
    matches = _choose(parse, meanings)
    read = []
    for match, scope in zip(matches, _scopes(matches, parse), strict=True):
        force, negator = _force(match, scope, parse, meanings)
        if force:
            read.append((match, _modal(match, force, negator, scope, parse)))
    rules = [match for match, modal in read if not modal.subordinate]
    return tuple(m for match, m in read if not _only_describes(match, m.force, rules, parse))


def _scopes(matches: list[Match], parse: Parse) -> list[range]:
    """Return the tokens that each match governs: its clause, or its part of a shared clause."""
    scopes = [list(parse.extent(parse.clauses[match.first])) for match in matches]
    last_in: dict[object, int] = {}
    for index, match in enumerate(matches):
        clause = parse.clauses[match.first]
        if clause in last_in:
            earlier = last_in[clause]
            between = range(matches[earlier].last + 1, match.first)
            cut = max(filter(parse.is_separator, between), default=match.first)
            scopes[earlier][1], scopes[index][0] = cut - 1, cut
        last_in[clause] = index
    return [range(first, last + 1) for first, last in scopes]


def _force(
    match: Match, scope: range, parse: Parse, meanings: Meanings
) -> tuple[Force | None, int | None]:
    """Return the force of a match, and the place of the word that negates it, if any."""
    sense = meanings.sense(match, parse.tokens)
    if sense is None:
        return None, None
    plain, denied = SENSES[sense]
    if meanings.includes_negation(match, parse.tokens):
        return plain, None
    negation = _negation_of(match, parse, scope)
    force, negator = plain, negation.place if negation else None
    if negation and not negation.of_action:
        force = denied
    elif negation and sense != "option":
        force = OF_OMISSION[plain]
    elif plain in ("obligation", "recommendation"):
        negator = _refraining_of(match, parse, scope)
        force = plain if negator is None else OF_OMISSION[plain]
    if sense == "ambiguous":
        for_nobody = negator is not None and parse.has(negator, "negative_subject")
        limited = for_nobody or _is_restricted(match, scope, parse)
        force = force if _gives_permission(match.first, parse, scope, limited) else "possibility"
    if negation and len(match.places) == 1:
        words = f"{parse.words[match.first]} {parse.words[negation.place]}"
        return meanings.defined.get(words, force), negator
    return force, negator


def _modal(match: Match, force: Force, negator: int | None, scope: range, parse: Parse) -> Modal:
    tokens = parse.tokens
    runs = _runs(sorted({*match.places, match.first if negator is None else negator}))
    first, last = next(run for run in runs if run[0] <= match.first <= run[1])
    start, end = tokens.spans[first][0], tokens.spans[last][1]
    low, high = parse.trimmed(scope[0], scope[-1]) if scope else (start, end)
    return Modal(
        force,
        start,
        end,
        " … ".join(" ".join(tokens.written(*run).replace("*", "").split()) for run in runs),
        (min(low, start), max(high, end)),
        restricted=force == "permission" and _is_restricted(match, scope, parse),
        subordinate=parse.clauses[match.first].within(*_DEPENDENT),
        imperative=match.phrase.sense == "command" or (first == 0 and 0 in parse.cue("refraining")),
    )


def _is_restricted(match: Match, scope: range, parse: Parse) -> bool:
    """Return whether "only" is in the clause or opens its condition: "only when escorted"."""
    clause = parse.clauses[match.first]
    found = ((at, parse.clauses[at]) for at in parse.cue("restriction") if at in scope)
    return any(own is clause or (own.parent is clause and own.places[0] == at) for at, own in found)


def _runs(places: list[int]) -> list[tuple[int, int]]:
    """Return the first and last place of each run of consecutive places."""
    runs = [(places[0], places[0])]
    for at in places[1:]:
        if at == runs[-1][1] + 1:
            runs[-1] = (runs[-1][0], at)
        else:
            runs.append((at, at))
    return runs


# Choosing among the matches.


def _choose(parse: Parse, meanings: Meanings) -> list[Match]:
    """Return the matches that state a force, one per predicate. A question has none."""
    lists = [p for p in (parse.language.forces, meanings.phrases) if p.may_occur(parse.tokens)]
    if not lists or parse.tokens.text.rstrip("*_\"'”»“) ").endswith("?"):
        return []
    found = [match for phrases in lists for match in phrases.find(parse.tokens, parse.clauses)]
    chosen: list[Match] = []
    for match in sorted(_longest(found, parse), key=lambda match: match.first):
        if match.phrase.sense != "command" or _is_command(match, chosen, parse):
            chosen.append(match)
    return _one_per_predicate(chosen, parse)


def _longest(found: list[Match], parse: Parse) -> list[Match]:
    """Resolve overlaps in favour of the user's phrase, then the longest. Drop quoted ones."""
    own = parse.language.added

    def rank(match: Match) -> tuple[bool, bool, int, int]:
        phrase = match.phrase
        return phrase.text not in own, phrase.sense == "command", -len(match.places), -match.weight

    kept, taken = [], set[int]()
    for match in sorted(found, key=rank):
        if match.phrase.text not in own and _is_false_friend(match, parse):
            continue
        if taken.isdisjoint(match.places):
            taken.update(match.places)
            is_defined = any(at < match.first for at in parse.cue("definition"))
            if not is_defined and not _is_quoted(match, parse):
                kept.append(match)
    return kept


def _is_false_friend(match: Match, parse: Parse) -> bool:
    """Return whether the list `none` covers all the significant words of a match."""
    rest = set(match.places) - parse.cue("none")
    return len(rest) < len(match.places) and parse.all_of(rest, "stop", "adverb", "negation")


def _is_quoted(match: Match, parse: Parse) -> bool:
    """Return whether the words stand alone in quotation marks, and so are only mentioned."""
    first, last = match.first - 1, match.last + 1
    first -= parse.has(first, "negation")
    last += parse.has(last, "negation")
    last += parse.tokens.at(last) in (",", ".")
    return parse.tokens.at(first) == parse.tokens.at(last) == '"'


def _is_command(match: Match, earlier: list[Match], parse: Parse) -> bool:
    """Return whether a verb opens a main clause that has no other verb."""
    at, clause = match.first, parse.clauses[match.first]
    has_verb = clause.verb is not None and clause.verb not in match.places
    if clause.kind != "main" or parse.has(at - 1, "infinitive_marker"):
        return False
    if has_verb and parse.cue("takes_clause").isdisjoint(match.places):
        return False
    if not parse.any_of(match.places, "negation"):
        if any(parse.clauses[other.first].kind == "main" for other in earlier):
            return False  # "shall stop; close the valve"
    elif parse.has(at - 1, "coordinator", "contrast"):
        # "Wear gloves and never touch it", but not "Staff wear gloves and never touch it".
        return at == 1 or (bool(earlier) and earlier[-1].phrase.sense == "command")
    before = parse.words_before(at)
    if parse.all_of(before, "adverb"):
        return True
    is_prelude = parse.has(before[0], "preposition", "infinitive_marker", "adverb")
    return is_prelude and parse.words[at - 1] == ","


def _one_per_predicate(matches: list[Match], parse: Parse) -> list[Match]:
    """Keep only the governing phrase in "may be required" or "ist verboten zu rauchen"."""
    kept: list[Match] = []
    last_in: dict[object, int] = {}
    for match in matches:
        clause = parse.clauses[match.first]
        earlier = kept[last_in[clause]] if clause in last_in else None
        if earlier is None or _are_apart(earlier, match, parse):
            last_in[clause] = len(kept)
            kept.append(match)
        elif _precedence(match, parse) > _precedence(earlier, parse):
            kept[last_in[clause]] = match
    return sorted(kept, key=lambda match: match.first)


def _are_apart(earlier: Match, later: Match, parse: Parse) -> bool:
    stacks_modals = parse.language.word_order == "verb_last"  # "müssen ... können"
    if parse.all_of((earlier.first, later.first), "modal") and not stacks_modals:
        return True
    return any(map(parse.is_separator, parse.between(earlier.last, later.first)))


def _precedence(match: Match, parse: Parse) -> int:
    """Return a rank: a modal verb governs any other phrase, and "ist ... zu" governs none."""
    if parse.has(match.first, "modal"):
        return 2
    is_bare = parse.all_of(match.places, "stop", "negation")
    return 0 if is_bare and parse.language.word_order == "verb_last" else 1


# Modals that set no rule.


def _only_describes(match: Match, force: Force, rules: list[Match], parse: Parse) -> bool:
    """Return whether a modal describes and sets no rule: "wagons that cannot be braked".

    `rules` are the sentence's matches outside its dependent clauses.
    """
    clause = parse.clauses[match.first]
    if match in rules:
        return _repeats(match, rules, parse)
    if parse.is_in_capitals(match.first):
        return False
    if clause.within("question"):
        return True
    binds = parse.has(match.first, "binding") and force != "possibility"
    # If no main verb was found, the end of the dependent clause may have been missed.
    may_be_main = not rules and clause.ancestry()[-1].verb is None
    if may_be_main and force != "possibility" and _is_far_in(match, parse):
        return False
    if clause.within(*_CIRCUMSTANCES):
        return not (binds and may_be_main)
    if clause.within("purpose", "complement"):
        return bool(rules) or (force == "possibility" and clause.kind != "purpose")
    if _is_aside(match, parse):
        return False
    if not rules:
        return not parse.has(match.first, "binding", "weak_modal")
    return not (binds and rules[0].first < match.first)


def _repeats(match: Match, rules: list[Match], parse: Parse) -> bool:
    """Return whether a force is stated twice: "it is recommended that staff should"."""
    clause = parse.clauses[match.first]
    above = [m for m in rules if parse.clauses[m.first] is clause.parent and m.first < match.first]
    is_that = clause.kind == "subordinate" and parse.has(clause.places[0], "that")
    return is_that and bool(above) and not parse.has(above[-1].first, "modal")


def _is_far_in(match: Match, parse: Parse) -> bool:
    """Return whether a match is so far into an unmarked clause that it may be the main verb."""
    line = parse.clauses[match.first].ancestry()[:-1]
    is_unmarked = all(clause.kind in ("relative", "time") for clause in line)
    if not is_unmarked or parse.language.word_order == "verb_last":
        return False
    return match.first - parse.extent(line[-1])[0] > 3


def _is_aside(match: Match, parse: Parse) -> bool:
    """Return whether a relative clause adds a statement: ", which can soften the liner"."""
    relative = next(c for c in parse.clauses[match.first].ancestry() if c.kind == "relative")
    while relative.sibling:
        relative = relative.sibling
    has_comma = parse.tokens.at(relative.places[0] - 1) == ","
    return has_comma and parse.language.word_order != "verb_last"


# Negation.


class Negation(NamedTuple):
    place: int
    of_action: bool  # "is required not to", as opposed to "is not required to"


def _negation_of(match: Match, parse: Parse, scope: range) -> Negation | None:
    """Return the word in `scope` that negates `match` or its action, if there is one."""
    clause = parse.clauses[match.first]
    for at in parse.negations:
        is_inside = match.first < at < match.last and parse.clauses[at] is clause
        if at in match.places or (is_inside and not _is_new_predicate(at, parse)):
            return Negation(at, False)
    from_right = (
        _adjacent_negation if parse.language.word_order == "subject_first" else _distant_negation
    )
    for at in filter(scope.__contains__, parse.negations):
        if parse.clauses[at] is not clause:
            if _negates_complement(at, match, parse):
                return Negation(at, True)
        elif at < match.first:
            if _negates_from_left(at, match, parse):
                return Negation(at, False)
        elif negation := from_right(at, match, parse):
            return negation
    return None


def _refraining_of(match: Match, parse: Parse, scope: range) -> int | None:
    """Return the place of a verb such as "avoid", if it is the action of `match`."""
    for at in sorted(parse.cue("refraining").intersection(scope).difference(match.places)):
        between = parse.between(match.last, at)
        if parse.language.word_order == "verb_last":
            is_action = not parse.any_of(between, "coordinator")
        else:
            links = ("adverb", "filler", "infinitive_marker")
            is_action = at > match.last and parse.all_of(between, *links)
        if is_action and parse.clauses[at] is parse.clauses[match.first]:
            return at
    return None


def _negates_from_left(at: int, match: Match, parse: Parse) -> bool:
    clause, order = parse.clauses[at], parse.language.word_order
    between = parse.between(at, match.first)
    if (
        parse.all_of(between, "adverb", "auxiliary", "filler", "determiner")
        or at in parse.cue("negative_opening")
        or (parse.has(at, "negative_subject") and _opens_subject(at, parse))
        or (order == "verb_last" and clause.kind != "main")
    ):
        return True
    # "ist hier nicht ohne Weiteres erlaubt": anywhere between the verb and its predicate.
    follows_verb = clause.verb is not None and clause.verb < at
    if order == "subject_first" or parse.has(match.first, "modal"):
        return False
    return follows_verb and not _is_new_predicate(at, parse)


def _opens_subject(at: int, parse: Parse) -> bool:
    """Return whether `at` begins the subject, and not a phrase such as "with no guard"."""
    clause = parse.clauses[at]
    if not parse.tokens.is_word(at - 1) or parse.clauses[at - 1] is not clause:
        return True
    if parse.has(at - 1, "preposition", "filler"):
        return False
    before = parse.words_before(at)
    if clause.kind != "main" and len(before) == 1:
        return clause.kind != "relative"
    return (
        parse.has(before[0], "preposition")
        or parse.has(at - 1, "auxiliary", "adverb", "says")
        or (len(before) == 1 and parse.is_separator(at - 1))
    )


def _adjacent_negation(at: int, match: Match, parse: Parse) -> Negation | None:
    """Read a later "not" in English, where only adverbs and asides may come between."""
    is_modal = parse.has(match.last, "modal")
    between = parse.between(match.last, at)
    commas = [place for place in between if parse.words[place] == ","]
    if len(commas) > 1 and commas[0] == match.last + 1:  # "shall, in any case, not"
        between = [place for place in between if place > commas[-1]]
    is_next = parse.all_of(set(between) - set(commas), "adverb", "filler")
    is_contrast = commas == [at - 1] and not is_modal  # "recommended, not required"
    if (is_next and not is_contrast) or at in parse.cue("negative_object"):
        return Negation(at, not is_modal)
    return None


def _distant_negation(at: int, match: Match, parse: Parse) -> Negation | None:
    """Read a later "not" in Norwegian or German, where subject and objects may come between."""
    between = parse.between(match.last, at)
    has_comma = any(parse.words[place] == "," for place in between)
    if _is_new_predicate(at, parse):
        return None
    if has_comma and not parse.has(match.first, "modal", "auxiliary"):
        return None
    if parse.language.word_order == "verb_second":
        if markers := [p for p in (match.last, *between) if parse.has(p, "infinitive_marker")]:
            is_its_own = markers[0] == at - 1 and not parse.has(match.last, "modal")
            return Negation(at, True) if is_its_own else None
        # After "and" it belongs to another verb, unless "and" is inside an inverted subject.
        before = parse.words_before(match.first)
        has_subject = bool(before) and not parse.has(before[0], "preposition", "adverb")
        is_joined = has_subject and parse.any_of(between, "coordinator")
        if is_joined and at not in parse.cue("negative_object"):
            return None
    return Negation(at, False)


def _is_new_predicate(at: int, parse: Parse) -> bool:
    """Return whether a negation begins a phrase of its own: "... and not above 25 °C"."""
    clause = parse.clauses[at]
    if parse.clauses[at - 1] is not clause:
        return False
    if parse.words[at - 1] == ",":
        commas = sum(parse.words[place] == "," for place in clause.places if place < at)
        return commas % 2 == 1 and parse.clauses[at - 2] is clause
    return parse.is_separator(at - 1)


def _negates_complement(at: int, match: Match, parse: Parse) -> bool:
    """Return whether it is like "it is recommended that staff do not" or "empfohlen, keine"."""
    inner = parse.clauses[at]
    opener = inner.places[0]
    is_that = inner.kind == "subordinate" and parse.has(opener, "that")
    is_verb = parse.has(match.first, "modal") or (
        parse.has(match.first, "auxiliary") and parse.language.word_order == "verb_last"
    )
    return (
        (is_that or inner.kind == "complement")
        and inner.parent is parse.clauses[match.first]
        and 0 < opener - match.last <= 3
        and not is_verb
        and not parse.has(at - 1, "coordinator", "contrast")
    )


# Permission or possibility.


def _gives_permission(at: int, parse: Parse, scope: range, limited: bool) -> bool:
    """Return whether the "may" or "can" at `at` is a permission, and not a possibility.

    `limited` is true with "only", "no one" or "in no case", which mostly go with a permission.
    """
    if parse.is_in_capitals(at):
        return True
    places = {place for place in parse.clauses[at].places if place in scope}
    if not parse.cue("permits_surely").isdisjoint(scope):
        return True
    if places & parse.cue("happens_surely"):
        return False
    if limited or not parse.cue("permits").isdisjoint(scope):
        return True
    if places & parse.cue("happens"):
        return False
    return bool(places & parse.cue("acts")) or _has_agent(at, parse)


def _has_agent(at: int, parse: Parse) -> bool:
    """Return whether the subject of the verb at `at` is someone who can be given permission."""
    if at == 0:
        return True  # a list item, whose subject is in the lead-in
    if parse.language.word_order != "subject_first" and parse.has(at + 1, "person"):
        return True  # "det kan du"
    subject = subject_of([at], parse)
    if parse.all_of(subject, "pronoun"):
        # "... and may", "... as it may": the subject is that of an earlier clause.
        clauses = dict.fromkeys(c for c in parse.clauses[:at] if c.kind == "main")
        verbs = [c.verb for c in clauses if c.verb is not None and c.verb < at]
        subject = next(filter(None, (subject_of([verb], parse) for verb in verbs[:4])), subject)
    for place in subject:
        if (
            place > subject[0]
            and parse.has(place, "preposition")
            and not parse.has(place - 1, "preposition")
        ):
            return False
        if parse.has(place, "agent") and _is_head(place, subject, parse):
            return True
    return False


def _is_head(at: int, subject: list[int], parse: Parse) -> bool:
    """Return whether a noun is the head of its phrase, unlike "customer" in "customer data"."""
    if parse.language.word_order == "verb_last":
        is_noun = parse.tokens.written(at)[0].isupper() and (
            at == subject[-1] or not parse.tokens.written(at + 1)[0].isupper()
        )
        return is_noun or parse.words[at] in parse.language["agent"].whole
    if at == subject[-1] or parse.language.word_order == "verb_second":
        return True
    after = at + 1
    return not parse.tokens.is_word(after) or parse.has(after, "stop", "preposition", "modifier")


# Subjects.


def subject_of(own: list[int], parse: Parse) -> list[int]:
    """Return the places of the subject of the modal at `own`. "And shall" has none."""
    clause = parse.clauses[own[-1]]
    is_verb = clause.verb is None or parse.any_of(own, "modal")
    verb = own[0] if is_verb else min(clause.verb or 0, own[0])
    before = list(range(parse.extent(clause)[0], verb))
    while before and _precedes_subject(before[0], parse, clause is parse.clauses[before[0]], verb):
        del before[0]
    while before and not parse.tokens.is_word(before[-1]) and parse.words[before[-1]] not in ')"':
        del before[-1]
    is_adverbial = bool(before) and parse.has(before[0], "preposition", "adverb")
    is_adverbial = is_adverbial and before[0] not in parse.cue("restriction")
    if parse.language.word_order == "subject_first":
        if before and not parse.cue("negative_opening").isdisjoint(before):
            return _inverted(own[-1], parse)
        commas = [at for at in before if parse.words[at] == "," and parse.clauses[at] is clause]
        if commas and (is_adverbial or parse.words[before[0]].endswith("ing")):
            return [at for at in before if at > commas[0]]
        return before
    if clause.kind != "main" or (before and not is_adverbial):
        return before
    if not before and clause.sibling and parse.extent(clause)[0] == verb - 1:
        return []
    return _inverted(verb if verb < own[0] else own[-1], parse)


def _precedes_subject(at: int, parse: Parse, is_own: bool, verb: int) -> bool:
    """Return whether a token before the subject is a condition, conjunction or punctuation."""
    clause = parse.clauses[at]
    if not is_own:
        return not clause.within("relative")
    if clause.kind not in ("main", "aside", "relative") and at == clause.places[0]:
        return True
    is_link = parse.has(at, "coordinator", "contrast") or (
        parse.has(at, "adverb") and at == verb - 1
    )
    return is_link or (not parse.tokens.is_word(at) and parse.words[at] not in '("§')


def _inverted(verb: int, parse: Parse) -> list[int]:
    """Return the noun phrase after a verb: "shall the limiter be", "darf der Kapitän"."""
    places: list[int] = []
    for at in range(verb + 1, verb + 1 + LONGEST_INVERTED):
        if not parse.tokens.is_word(at) or parse.has(at, "filler", "preposition", "negation"):
            break
        if not places and parse.has(at, "adverb"):
            continue
        places.append(at)
        if parse.has(at, "person", "empty_subject") or (
            parse.has(at, "pronoun") and not parse.has(at, "determiner")
        ):
            return places
        order = parse.language.word_order
        if order == "verb_last" and parse.tokens.written(at)[0].isupper():
            return places
        if order == "verb_second" and not parse.has(at, "determiner", "modifier"):
            return [] if parse.has(at, "passive") else places
    if parse.language.word_order != "subject_first":
        return []
    is_passive = bool(places) and parse.has(places[-1] + 1, "filler")
    return places if is_passive else places[: 1 + parse.has(verb + 1, "determiner")]
