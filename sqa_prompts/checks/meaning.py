"""Find the statements of a response that the entailment model finds contradicted or unsupported.

The model calls many faithful paraphrases "neutral", and many unrelated sentences contradictions. So
a contradiction counts only between sentences on one topic, and "neutral" counts only where the
response adds words of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby, pairwise

from sqa_prompts.checks.claims import Claim, Overlap
from sqa_prompts.checks.decision import Opening, Query
from sqa_prompts.checks.entailment import Entailment, hypotheses
from sqa_prompts.checks.findings import ADVISORY, BINDING, FREE, Finding, make_finding
from sqa_prompts.checks.response import Clause
from sqa_prompts.checks.sources import Source, Sources
from sqa_prompts.checks.vocabulary import Rule, Terms, Vocabulary
from sqa_prompts.forces.language import Language

_WINDOW = 3  # sentences of the passages that one statement may draw on
_PUNCTUATION = " ,.:;!—–-"

# Thresholds on the model's probabilities.
_LIKELY = 0.5
_UNLIKELY = 0.1
_CLEAR = 0.8

_LONGEST_NAME = 4  # words of a party, place or thing that stands in for another


@dataclass(frozen=True)
class Statement:
    """What one sentence of a response asserts, in the form that the model is given."""

    text: str
    clauses: list[Clause]
    terms: Terms
    sources: list[Source]  # the nearest first


def read_statements(
    clauses: Sequence[Clause], start: int, sources: Sources, claims: Sequence[Claim]
) -> Iterator[Statement]:
    """Yield the statements after offset `start`. Copies of a passage's sentence are left out."""
    vocabulary = sources.vocabulary
    # The model takes "not required" to contradict "should". The word rules have judged these.
    judged = {
        claim.clause
        for claim in claims
        if claim.link.rule.force in ADVISORY and (claim.mark.force in FREE or claim.mark.denied)
    }
    parts = (part for clause in clauses for part in (clause, *clause.items))
    for sentence, group in groupby(parts, key=lambda clause: clause.sentence):
        whole = sentence.text[max(start - sentence.start, 0) :].lstrip(_PUNCTUATION)
        own = list(group)
        kept = [each for each in own if each not in judged and _asserts(each, vocabulary)]
        if not (whole and kept) or whole.endswith(("?", ":")) or sources.is_copy(whole):
            continue
        if len(kept) < len(own):
            whole = ", ".join(filter(None, (_text_after(each, start) for each in kept))) + "."
        text = whole[:1].upper() + whole[1:]
        if sentence.lead_in and not sentence.modals:
            text = f"{sentence.lead_in.text} {text}"
        terms = vocabulary.content(*(each.content for each in kept))
        is_known = bool(vocabulary.among(terms, vocabulary.known))
        if not is_known and whole.endswith("!") and not any(each.marks for each in kept):
            continue  # "Enjoy your stay!"
        if terms and (nearest := sources.nearest(terms, _WINDOW)):
            yield Statement(text, kept, terms, nearest)


def _asserts(clause: Clause, vocabulary: Vocabulary) -> bool:
    """Return False for a clause that claims nothing about the subject of the passages."""
    if any(map(clause.has, ("abstentions", "dependings", "courtesies"))):
        return False
    terms = vocabulary.content(clause.content)
    if clause.has("referrals") and 2 * len(vocabulary.unknown(clause.content)) >= len(terms):
        return False  # "Ask your supervisor."
    is_label = clause.scan.tokens.at(clause.places.start) == ":"  # "Smoking: prohibited"
    return bool(terms) or not clause.marks or is_label  # not "That is mandatory."


def _text_after(clause: Clause, start: int) -> str:
    spans, sentence = clause.scan.tokens.spans, clause.sentence
    first, last = spans[clause.places.start][0], spans[clause.places.stop - 1][1]
    return sentence.text[max(first, start - sentence.start) : last].strip(_PUNCTUATION)


class MeaningJudge:
    """Judges the statements of one response against the passages."""

    def __init__(
        self, query: Query, sources: Sources, claims: Sequence[Claim], model: Entailment
    ) -> None:
        self._query, self._sources, self._claims, self._model = query, sources, claims, model
        self._vocabulary = sources.vocabulary
        self._language = sources.vocabulary.language

    def findings(self, statements: Sequence[Statement]) -> Iterator[Finding]:
        """Yield a finding for each statement at fault."""
        self._model.scores([(self._sources.joined(s.sources), s.text) for s in statements])
        yield from filter(None, map(self._judge, statements))

    def afterthoughts(self, clauses: Sequence[Clause]) -> Iterator[Finding]:
        """Yield a drift where words after a restated rule change it: "but nobody minds"."""
        for rule, text in self._afterthoughts(clauses):
            kinds = ("reversed", "weakened" if rule.force in BINDING else "strengthened")
            tests = [(kind, each) for kind in kinds for each in hypotheses()[kind]]
            scores = self._model.scores([(text, each) for _, each in tests])
            for (kind, _), score in zip(tests, scores, strict=True):
                if score.entailment >= _CLEAR:
                    yield make_finding(kind, rule.provision, message="afterthought", words=text)
                    break

    def _afterthoughts(self, clauses: Sequence[Clause]) -> Iterator[tuple[Rule, str]]:
        """Yield what follows each restated rule, if it shares no word with the passages."""
        vocabulary = self._vocabulary
        restated = {c.clause: c.link for c in self._claims if c.link.overlap >= Overlap.PARTIAL}
        for clause, following in pairwise([*clauses, None]):
            if clause is None or not (link := restated.get(clause)) or not link.terms:
                continue
            tails = []
            if following:  # as far as the end of its sentence
                stop = len(following.scan.tokens.words)
                tails.append((following, range(following.places.start, stop)))
            words = clause.scan.tokens.words
            commas = [at for at in clause.places if words[at] == "," and at > clause.marks[0].last]
            tails += [(clause, range(at + 1, clause.places.stop)) for at in commas[:1]]
            for tail, places in tails:
                terms = vocabulary.content(tail.without_marks(places))
                is_aside = any(tail.scan.has(name, places) for name in ("courtesies", "referrals"))
                if terms and not (is_aside or vocabulary.among(terms, vocabulary.known)):
                    yield link.rule, tail.scan.text(places).strip(" ,;:—")

    def _judge(self, statement: Statement) -> Finding | None:
        vocabulary, source = self._vocabulary, statement.sources[0]
        window = self._sources.joined(statement.sources)
        first = self._model.score(window, statement.text)
        if first.entailment >= _LIKELY:
            return self._swap(statement)
        premises = [source.text, *self._wider_premises(statement, window)]
        scores = self._model.scores([(premise, statement.text) for premise in premises])
        entailment = max(each.entailment for each in (first, *scores))
        if entailment >= _LIKELY:
            return self._swap(statement)
        shared = vocabulary.among(statement.terms, source.terms)
        is_alone = shared == vocabulary.among(statement.terms, vocabulary.known)
        if shared and max(first.contradiction, is_alone * scores[0].contradiction) >= _CLEAR:
            found = make_finding("contradicted", None, words=statement.text, source=source.text)
            return self._denial(statement) or self._swap(statement) or found
        if entailment < _UNLIKELY and self._is_invented(statement, window):
            return make_finding("unsupported", None, words=statement.text)
        return self._swap(statement)

    def _wider_premises(self, statement: Statement, window: str) -> Iterator[str]:
        """Yield the source with its neighbours, and with the question if the statement uses it."""
        yield self._sources.around(statement.sources[0])
        vocabulary, wording = self._vocabulary, self._query.wording
        if _is_personal(statement.text, self._language):
            for party in _parties(statement.sources[0].text, vocabulary)[:2]:
                yield f"{hypotheses()['identity'].format(party)} {statement.sources[0].text}"
        others = vocabulary.without(statement.terms, vocabulary.known)
        if vocabulary.among(others, vocabulary.asked) and wording.situation.strip():
            yield f"{wording.situation.strip()} {window}"

    def _is_invented(self, statement: Statement, window: str) -> bool:
        """Return whether a statement adds content of its own, other than the writer's advice."""
        has_force = any(clause.marks for clause in statement.clauses)
        for clause in statement.clauses:
            parts = [p for p in clause.parts() if not (has_force and self._stresses(clause, p))]
            content = " ".join(map(clause.without_marks, parts))
            new, terms = self._new(content), self._vocabulary.content(content)
            is_advice = all(mark.force in (*ADVISORY, "possibility") for mark in clause.marks)
            if clause.marks and is_advice and not clause.has("sources"):
                continue
            if new and self._is_remark(clause, terms):
                continue
            if (len(new) > 1 and 3 * len(new) >= len(terms)) or not all(map(str.isalpha, new)):
                return True
            # One word is enough where it is an added item, and the rest follows without it.
            *before, last = clause.parts()
            added = self._vocabulary.content(clause.without_marks(last))
            if (
                before
                and added
                and added <= new
                and clause.scan.has("joins", range(last.start - 1, last.start))
            ):
                rest = clause.scan.text(range(clause.places.start, last.start - 1))
                if self._model.score(window, f"{rest.strip(' ,')}.").entailment >= _LIKELY:
                    return True
        return False

    def _stresses(self, clause: Clause, part: range) -> bool:
        """Return whether a part only comments on the rule beside it: "and that applies now"."""
        terms = self._vocabulary.content(clause.without_marks(part))
        if self._vocabulary.among(terms, self._vocabulary.known) or _has_digit("".join(terms)):
            return False
        is_about_rule = clause.scan.has("pointers", part) or clause.scan.has("sources", part)
        return is_about_rule and clause.marked.isdisjoint(part)

    def _is_remark(self, clause: Clause, terms: Terms) -> bool:
        """Return whether it only comments on a force: "The text leaves no room for choice"."""
        if self._vocabulary.among(terms, self._vocabulary.known) or not self._claims:
            return False
        if not (clause.has("pointers") or clause.has("sources")):
            return False
        scores = self._model.scores([(clause.text, each) for each in hypotheses()["remarks"]])
        return any(each.entailment >= _CLEAR for each in scores)

    def _new(self, text: str) -> Terms:
        """Return the terms that are in neither question nor passages, except common ones."""
        common = (self._language[name] for name in ("common", "preposition", "negative_subject"))
        words = text.split()
        for listed in common:
            words = [word for word in words if word not in listed]
        return self._vocabulary.unknown(*words)

    def _denial(self, statement: Statement) -> Finding | None:
        """Return `reversed` if a part of the statement restates a rule, and the whole denies it."""
        for claim in self._claims:
            clause, quote = claim.clause, claim.link.rule.provision.quote
            if (
                claim.link.overlap < Overlap.PARTIAL
                or clause.text.rstrip(".") not in statement.text
            ):
                continue
            parts = [p for p in self._restating_parts(claim) if p.lower() != statement.text.lower()]
            pairs = [(statement.text, quote), (quote, statement.text)]
            scores = self._model.scores(pairs + [(quote, part) for part in parts]) if parts else []
            is_denied = any(each.contradiction >= _CLEAR for each in scores[:2])
            if is_denied and any(each.entailment >= _LIKELY for each in scores[2:]):
                provision = claim.link.rule.provision
                return make_finding(
                    "reversed", provision, message="denied", words=statement.text, source=quote
                )
        return None

    def _restating_parts(self, claim: Claim) -> Iterator[str]:
        """Yield what follows "that" in a clause, and the stretch that has all its rule's words."""
        clause, rule, words = claim.clause, claim.link.rule, claim.clause.scan.tokens.words
        for at in range(clause.places.start + 1, claim.mark.first):
            if words[at] in self._language["that"]:
                yield clause.scan.text(range(at + 1, clause.places.stop)).rstrip(" .,;") + "."
        if rule.covered(claim.link.terms) >= rule.subject | rule.action:
            own = self._vocabulary.terms
            places = [at for at in clause.places if rule.covered(own(words[at]))]
            places += claim.mark.places
            yield clause.scan.text(range(min(places), max(places) + 1)) + "."

    def _swap(self, statement: Statement) -> Finding | None:
        """Return a finding if a name replaces another in an otherwise similar sentence.

        The two names are compared alone, because the model often misses the swap in a whole
        sentence.
        """
        vocabulary, source = self._vocabulary, statement.sources[0]
        for ours, theirs in self._swapped_names(statement):
            is_party = self._is_party(ours) and self._is_party(theirs)
            frame = hypotheses()["party" if is_party else "thing"]
            said, stated = frame.format(ours), frame.format(theirs)
            forward, backward = self._model.scores([(stated, said), (said, stated)])
            if is_party:
                # "Welders" may stand for "employees" where the question is about welders.
                terms = vocabulary.terms(ours)
                is_asker = (
                    vocabulary.among(terms, vocabulary.asked) and backward.entailment >= _LIKELY
                )
                if forward.contradiction >= _LIKELY and not is_asker:
                    return make_finding("wrong_actor", None, words=ours, source=theirs)
            elif min(forward.contradiction, backward.contradiction) >= _CLEAR:
                return make_finding("contradicted", None, words=statement.text, source=source.text)
        return None

    def _is_party(self, name: str) -> bool:
        return bool(_parties(name.split()[-1], self._vocabulary))

    def _swapped_names(self, statement: Statement) -> Iterator[tuple[str, str]]:
        """Yield the response's and the source's words wherever one name replaces another."""
        vocabulary, language, source = self._vocabulary, self._language, statement.sources[0]

        def content(text: str) -> list[tuple[str, str | None]]:
            words = language.tokens(text).words
            return [
                (word, _place_of_name(words[max(at - 2, 0) : at], language))
                for at, word in enumerate(words)
                if vocabulary.content(word) and word not in language["modal"]
            ]

        ours, theirs = content(statement.text), content(source.sentence.text)
        one, other = ([vocabulary.terms(word) for word, _ in each] for each in (ours, theirs))
        edits = SequenceMatcher(None, one, other, autojunk=False).get_opcodes()
        changed = [edit for edit in edits if edit[0] != "equal"]
        if len(changed) > 2 or len(changed) == len(edits):
            return
        for tag, a, b, c, d in changed:
            if tag != "replace" or max(b - a, d - c) > _LONGEST_NAME:
                continue
            said, stated = (" ".join(w for w, _ in each) for each in (ours[a:b], theirs[c:d]))
            is_moved = vocabulary.among(vocabulary.terms(said), source.terms) or vocabulary.among(
                vocabulary.terms(stated), statement.terms
            )
            if (
                ours[a][1]
                and ours[a][1] == theirs[c][1]
                and not is_moved
                and not _has_digit(said + stated)
            ):
                yield said, stated


def contradicted_opening(
    opening: Opening, query: Query, clauses: Sequence[Clause], sources: Sources, model: Entailment
) -> Iterator[Finding]:
    """Yield `reversed` if one unconditional sentence plainly gives the other answer.

    This is for questions that the force table does not settle, such as "Is parking refunded?".
    """
    vocabulary = sources.vocabulary
    terms = query.terms - vocabulary.lists.terms("light_verbs")
    if opening.qualified or query.is_negated or query.names_asker or not terms:
        return
    if vocabulary.language.code != "en":  # only an English question is made a statement
        return
    fitting = [each for each in sources.all if vocabulary.among(terms, each.terms) == terms]
    if len(fitting) != 1:
        return
    [source] = fitting
    scan = vocabulary.lists.scan(source.sentence.text)
    if source.sentence.lead_in or (query.stance and source.sentence.forces):
        return
    if any(map(scan.has, ("conditions", "exceptions", "limits"))):
        return
    language = vocabulary.language
    if _is_personal(query.wording.asking, language) and _parties(source.text, vocabulary):
        return  # the asker may or may not be that party
    said = vocabulary.content(*(clause.content for clause in clauses))
    if vocabulary.among(said, vocabulary.known) - vocabulary.among(said, source.terms):
        return  # it gives another sentence as its reason
    scores = model.score(source.text, query.statement())
    if (scores.contradiction if opening.yes else scores.entailment) >= _CLEAR:
        quote = source.sentence.text
        yield make_finding(
            "reversed", None, message="wrong_answer", words=opening.words, source=quote
        )


def _is_personal(text: str, language: Language) -> bool:
    return any(word in language["person"] for word in language.tokens(text).words)


def _parties(text: str, vocabulary: Vocabulary) -> list[str]:
    """Return the words that name people or bodies."""
    language = vocabulary.language
    words = dict.fromkeys(language.tokens(text).words)
    named = (word for word in words if word in language["agent"] and vocabulary.content(word))
    return [word for word in named if word not in language["preposition"]]


def _place_of_name(before: list[str], language: Language) -> str | None:
    """Return the role of a name that follows these two words, or None if it is not a name."""
    has_article = bool(before) and before[-1] in language["determiner"]
    before = before[:-1] if has_article else before
    if not before:
        return "subject"
    if before[-1] in language["preposition"]:
        return "circumstance"
    return "object" if has_article else None


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))
