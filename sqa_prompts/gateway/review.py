"""Check an answer with the word rules, and write what a person or the model is told of a drift."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from jinja2 import Template

from sqa_prompts.answers.openings import Words, words_for
from sqa_prompts.checks import VERDICTS, Check, Finding, Verdict, check
from sqa_prompts.documents.cues import makes_exception
from sqa_prompts.forces import Lexicon, Provision
from sqa_prompts.gateway.conclusions import is_in_doubt, read_conclusions, with_softening
from sqa_prompts.gateway.paragraphs import restated, split_paragraphs
from sqa_prompts.gateway.steering import phrases_for
from sqa_prompts.prompts.method import as_text
from sqa_prompts.prompts.thinking import before_thinking, without_thinking

DRIFTS = ("reversed", "weakened", "strengthened")

_PIECE = 5_000  # characters of an answer that are checked together
_LONGEST_QUOTE = 700
_CUT_OFF = re.compile(r"\s+SOURCES?:|\nScore: \d", re.IGNORECASE)  # LangChain ends an answer here
_FENCED = re.compile(r"(?:```(?:json)?\s*)?([\[{].*[\]}])\s*(?:```)?", re.DOTALL)
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"(\s*:)?')  # group 1 is there for a key


@dataclass(frozen=True)
class Review:
    verdict: str
    force: str | None  # of the provision that the answer restates
    rule: str | None  # that provision
    findings: list[dict[str, str]] = field(default_factory=list)
    in_doubt: bool = False  # no drift was found, but the conclusion does not keep to `rule`
    shortened: bool = False  # such a conclusion, or one that drifted, was left out
    # Only for a drift:
    note: str = ""  # for the reader, to follow the answer
    marked: str | None = None  # the reply with the note inside it, if its end is not shown
    complaint: str = ""  # for the model
    mended: str = ""  # the answer up to a modal of the wrong force, and then the right one


def review(question: str, passages: Sequence[str], reply: str, lexicon: Lexicon) -> Review | None:
    """Return the verdict on a reply, or None if it holds no answer."""
    parts = [*dict.fromkeys(filter(None, (before_thinking(reply), without_thinking(reply))))]
    if not parts:
        return None
    answer, values = parts[-1], _json_values(parts[-1])
    if values is not None:
        parts[-1:] = [json.loads(each[0]) for each in values]
    text = "\n\n".join(parts)
    paragraphs = split_paragraphs(passages)
    checks = [_check(question, paragraphs, piece, lexicon) for piece in _pieces(text)]
    if not checks:
        return None
    language = lexicon.language_of(f"{question} {text}")
    conclusions = [*read_conclusions(checks[0].provisions, text, language, lexicon)]
    if checks[0].verdict not in DRIFTS:
        checks[0] = with_softening(checks[0], conclusions, language, lexicon)
    drifted = [each for each in checks if each.verdict in DRIFTS]
    found = min(drifted, key=lambda each: VERDICTS.index(each.verdict), default=checks[0])
    findings = [{"kind": each.kind, "message": each.message} for each in found.findings]
    drifts = [each for each in found.findings if each.kind in DRIFTS]
    words = drifts[0].provision_words or "" if drifts else ""
    provision = next((each for each in found.provisions if words in each.quote), None)
    rule = " ".join((provision.quote if provision else words).split())[:_LONGEST_QUOTE]
    force = provision.force if provision else found.force
    if not drifts:
        for each in conclusions[:1]:
            if is_in_doubt(each, question, language, lexicon):
                rule = " ".join(each.rule.quote.split())
                return Review(found.verdict, each.rule.force, rule, findings, in_doubt=True)
        return Review(found.verdict, force, rule or None, findings)
    note = f"\n\n{phrases_for(language).drifted} “{rule}”"
    marked, start = None, reply.rfind(answer)
    if values:
        said = drifts[0].response_words or ""
        holder = max(values, key=lambda v: (said in json.loads(v[0]), v[0].count(" ")))
        end = start + holder.end() - 1
        # A single word may be one of a schema's choices, so it stays as it is.
        inside = json.dumps(note, ensure_ascii=False)[1:-1] if " " in holder[0] else ""
        marked = reply[:end] + inside + reply[end:]
    elif cut_off := _CUT_OFF.search(reply, start):
        marked = reply[: cut_off.start()] + note + reply[cut_off.start() :]
    messages = [as_text(each.message) for each in drifts]
    complaint = _complaint().render(findings=messages, quote=as_text(rule))
    mended = _mended(answer, drifts[0], words_for(lexicon, language))
    return replace(
        Review(found.verdict, force, rule, findings),
        note=note,
        marked=marked,
        complaint=complaint,
        mended=mended,
    )


def _mended(answer: str, drift: Finding, words: Words) -> str:
    """Make in the text the move that the guard would have made, and end the text there."""
    clause = drift.response_words or ""
    if drift.provision_force and clause and (start := answer.rfind(clause)) >= 0:
        for move in words.moves_toward(drift.provision_force):
            found = re.search(rf"\b(?:{'|'.join(map(re.escape, move.words))})\b", clause)
            if found and move.to and not move.after and drift.kind != "reversed":
                return answer[: start + found.start()] + move.to
    return ""


def _check(question: str, paragraphs: Sequence[str], text: str, lexicon: Lexicon) -> Check:
    near = restated(paragraphs, question, text)
    found = check(question, near, text, lexicon=lexicon, meaning=False)
    quoted = [each for each in found.provisions if each.sentence.text in text]

    def is_excused(finding: Finding) -> bool:
        """Whether the words are right for a quoted rule, and were compared with another one."""
        rules = [p for p in found.provisions if (finding.provision_words or "") in p.quote]
        for own in (each for each in quoted if each.force == finding.response_force):
            # After a quoted exemption, "you need not" does not weaken the rule that it is from.
            if own.force == "exemption" and any(_exempts_from(own, r, lexicon) for r in rules):
                return True
            language = own.sentence.language
            said = set(lexicon.terms(finding.response_words or "", language))
            shared = [
                len(said & {*lexicon.terms(p.sentence.text, language)}) for p in (own, *rules)
            ]
            if finding.kind in DRIFTS and rules and shared[0] > max(shared[1:]):
                return True
        return False

    if not any(map(is_excused, found.findings)):
        return found
    findings = tuple(each for each in found.findings if not is_excused(each))
    kinds = {each.kind for each in findings}
    verdict: Verdict = next((each for each in VERDICTS if each in kinds), "kept")
    return replace(found, verdict=verdict, findings=findings)


def _exempts_from(exemption: Provision, rule: Provision, lexicon: Lexicon) -> bool:
    """Whether it names the rule's action, or is an exception in the rule's paragraph."""
    sentence = exemption.sentence
    action = set(lexicon.terms(sentence.text[exemption.modal.end :], sentence.language))
    is_bare = not action or makes_exception(sentence.text)
    is_beside = exemption.passage_index == rule.passage_index
    return (is_bare and is_beside) or not action.isdisjoint(lexicon.terms(rule.quote))


def _pieces(text: str) -> Iterator[str]:
    while text := text.strip():
        cut = max(text.rfind(mark, 0, _PIECE) for mark in ("\n", ". ")) + 1 or _PIECE
        cut = cut if len(text) > _PIECE else len(text)
        yield text[:cut]
        text = text[cut:]


def _json_values(answer: str) -> list[re.Match[Any]] | None:
    """Return the strings, other than keys, of an answer that is JSON, and None for any other."""
    try:
        if match := _FENCED.fullmatch(answer):
            json.loads(match[1])
            return [each for each in _STRING.finditer(answer) if not each[1]]
    except (ValueError, RecursionError):
        pass
    return None


@cache
def _complaint() -> Template:
    return Template(Path(__file__).with_name("retry.j2").read_text(), trim_blocks=True)
