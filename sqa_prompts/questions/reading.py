"""A question, read against the provisions of its passages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqa_prompts.forces import Force, Lexicon, Provision, read_provisions, read_sentences
from sqa_prompts.forces.passages import Passages, texts_of
from sqa_prompts.questions.cues import cues_for
from sqa_prompts.questions.matching import Matcher
from sqa_prompts.questions.ranking import rank
from sqa_prompts.questions.wording import LONGEST, Stance, read_wording

_ASKED: dict[Stance | None, Force] = {
    "merely": "recommendation",
    "optional": "exemption",
    "forbidden": "prohibition",
    "discouraged": "discouragement",
    "required": "obligation",
    "advised": "recommendation",
    "allowed": "permission",
    "should": "recommendation",
}
# A provision within this many shared words of the best is its rival. The key is `polar`.
_CLOSE = {True: 0.3, False: 0.7}


@dataclass(frozen=True)
class Reading:
    language: str
    polar: bool  # wants a yes or a no
    stance: Stance | None
    ranked: tuple[tuple[Provision, float], ...]  # best first, from 0 to 1
    governing: Provision | None
    rivals: tuple[Provision, ...]  # that fit about as well
    shared: float  # about the number of words that question and governing provision share

    @property
    def asked(self) -> Force | None:
        return _ASKED.get(self.stance)

    @property
    def about_force(self) -> bool:
        """Whether it asks if that force holds, which a loose "Should I" does not."""
        return self.polar and self.stance not in (None, "should")


def read_question(
    question: str, provisions: Sequence[Provision], lexicon: Lexicon | None = None
) -> Reading:
    lexicon = lexicon or Lexicon.load()
    usual = provisions[0].sentence.language if provisions else None
    language = lexicon.language_of(question[-LONGEST:], usual)
    cues, matcher = cues_for(lexicon, language), Matcher(lexicon, language)
    # A clause's number is neither a quantity nor a word that its text would share.
    unnumbered = cues["references"].sub("", question[-LONGEST:])
    named = {
        each.split()[-1].lstrip("§") for each in cues["references"].findall(question[-LONGEST:])
    }
    wording = read_wording(unnumbered, cues, " ".join(each.action for each in provisions))
    scored = rank(wording, provisions, matcher, cues, named)
    if not scored:
        return Reading(language, wording.polar, wording.stance, (), None, (), 0)
    governing, best, shared = scored[0]
    rivals = tuple(each for each, score, _ in scored[1:] if best - score < _CLOSE[wording.polar])
    ranked = tuple((each, score / (score + 2)) for each, score, _ in scored)
    return Reading(language, wording.polar, wording.stance, ranked, governing, rivals, shared)


def read_passages(question: str, passages: Passages, lexicon: Lexicon) -> Reading:
    """As `read_question`, but no provision governs a question of fact that the text answers."""
    passages = texts_of(passages)
    reading = read_question(question, read_provisions(passages, lexicon=lexicon), lexicon)
    if reading.governing is None or (reading.polar and reading.stance):
        return reading
    matcher = Matcher(lexicon, reading.language)
    asked = matcher.terms(question[-LONGEST:])
    sentences = (each for passage in passages for each in read_sentences(passage, lexicon))
    facts = [matcher.share(asked, matcher.terms(s.text)) for s in sentences if not s.forces]
    fact, governing = max(facts, default=0), reading.governing
    rule = matcher.share(asked, matcher.terms(governing.quote, governing.antecedent))
    # "Where can I find…" has a modal, and may still want a fact.
    if fact > rule and (reading.stance is None or (rule == 0 and fact >= 0.5)):
        return replace(reading, governing=None, rivals=())
    return reading
