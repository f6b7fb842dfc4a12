"""Whether a question wants a yes or a no."""

import re
from typing import Literal

from sqa_prompts.datasets.words import words

QuestionType = Literal["WH", "B"]

_SENTENCE_END = re.compile(r"(?<=[.?!])\s+")
_CLAUSE_END = re.compile(r"[,;:—–]\s*| - ")
_WORD = re.compile(r"[a-z]+(?:'t)?")


def question_type(question: str) -> QuestionType:
    """Go by the first clause that asks: "When it rains, may we paint?" is B."""
    sentences = _SENTENCE_END.split(question.lower().replace("’", "'"))
    asking = next((sentence for sentence in sentences if sentence.endswith("?")), sentences[-1])
    lists = words()
    for clause in _CLAUSE_END.split(asking):
        found = [word for word in _WORD.findall(clause) if word not in lists["fillers"]]
        if not found:
            continue
        if found[0] in lists["auxiliaries"]:
            polite = found[1:2] == ["you"] and set(found[2:3]) & set(lists["polite_requests"])
            return "WH" if polite and not {"if", "whether"} & set(found[3:5]) else "B"
        # "When it rains" and "where possible" set a scene; "when do we" asks.
        scene = found[0] in ("when", "where") and not set(found[1:2]) & set(lists["auxiliaries"])
        if set(found[:2]) & set(lists["wh_words"]) and not scene:
            return "WH"
    return "WH"
