"""A reply, as an answer that has not been checked yet."""

from dataclasses import replace

from sqa_prompts.answers.answer import Answer
from sqa_prompts.checks.checking import LONGEST_RESPONSE
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.prompts import Method, parse_response


def with_reply(answer: Answer, request: Request, reply: Reply, method: Method) -> Answer:
    xargs = reply.sent.get("vllm_xargs", {}) if reply.usage else {}  # no usage: nothing ran
    answer = replace(
        answer,
        status=reply.status,
        error=reply.error,
        notes=(*answer.notes, *reply.notes),
        route="guarded" if request.guard and reply.status == "ok" else "plain",
        store=xargs.get("rcd_store") if xargs.get("rcd_alpha") != 0 else None,
        response=reply.text,
    )
    if reply.status != "ok":
        return answer
    response = parse_response(reply.text, method)
    if response.answer is None:
        return replace(answer, status="failed", error="the response holds no answer")
    if len(response.answer) > LONGEST_RESPONSE:
        error = f"the answer is too long to check: over {LONGEST_RESPONSE:,} characters"
        return replace(answer, status="failed", error=error)
    return replace(
        answer,
        answer=response.answer,
        confidence=response.confidence,
        explanation=response.explanation,
        abstained=response.abstained,
        extra=response.extra,
    )
