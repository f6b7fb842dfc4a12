"""The last look at a reply, the same for every engine."""

import re
from dataclasses import replace

from sqa_prompts.endpoints.reply import Reply
from sqa_prompts.endpoints.request import Request
from sqa_prompts.prompts.fields import without_thinking

FORMAT_BROKEN = "the response does not keep the constrained format"


def review(reply: Reply, request: Request) -> Reply:
    if reply.probabilities and reply.status == "cut_off":  # only the first token was wanted
        return replace(reply, status="ok", error=None)
    if reply.status != "ok":
        return reply
    text = without_thinking(reply.text)
    if not text:
        return replace(reply, status="failed", error="the response is empty, or only thinking")
    if (constraint := request.constraint) is None:
        return reply
    if text.startswith("{") or re.fullmatch(constraint.regex, text):
        notes = [
            f"the {label.lower()} was ended at the bound of {constraint.max_chars} characters"
            for label in constraint.clipped(text)
        ]
    else:
        notes = [FORMAT_BROKEN]
    return replace(reply, notes=(*reply.notes, *notes))
