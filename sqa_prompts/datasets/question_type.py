"""Whether a question wants a yes or a no."""

from typing import Literal

from sqa_prompts.forces import Lexicon
from sqa_prompts.questions.cues import cues_for
from sqa_prompts.questions.wording import LONGEST, read_wording

QuestionType = Literal["WH", "B"]


def question_type(question: str) -> QuestionType:
    """As the guard and the check read it: "When it rains, may we paint?" is B."""
    lexicon = Lexicon.load()
    cues = cues_for(lexicon, lexicon.language_of(question[-LONGEST:], "en"))
    return "B" if read_wording(question, cues).polar else "WH"
