"""The rulebook as a model, at `/v1/models` and `/v1/chat/completions`."""

import json
import re
import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from secrets import token_hex
from typing import Any, Literal

from fastapi import APIRouter, HTTPException
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import Response, StreamingResponse
from pydantic import BaseModel

from sqa_prompts.answers.follow_ups import Exchange
from sqa_prompts.gateway.housekeeping import is_housekeeping
from sqa_prompts.serve import cards, people, turns
from sqa_prompts.serve.desk import BROKEN, Busy, Ticket, wait_for
from sqa_prompts.serve.pages import checked
from sqa_prompts.serve.site import Here, Visit
from sqa_prompts.serve.turns import LONGEST_MESSAGE, Told, Turn

MODEL = "rulebook"
_KEEP_ALIVE_SECONDS = 5.0
_TITLE_WORDS = 8
_MARKDOWN = re.compile(r"[\\`*_\[\]<~]|(?<=\w):(?=//)|^[#>]|&(?=#?\w+;)", re.MULTILINE)
_READ_AS = "Read as: "
_LAST_QUESTION = re.compile(r"^(?:user|human|follow up input|question): *(\S.*)", re.I | re.M)

router = APIRouter(prefix="/v1")


class Part(BaseModel):
    type: str
    text: str = ""


class Message(BaseModel):
    role: str
    content: str | list[Part] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "\n".join(each.text for each in self.content if each.type == "text")
        return self.content or ""


class Chat(BaseModel):
    """Other fields, such as `temperature` and `tools`, are ignored."""

    messages: list[Message]
    stream: bool | None = None
    stream_options: dict[str, Any] | None = None
    n: Literal[1] | None = None
    user: str | dict[str, Any] | None = None
    metadata: dict[str, Any] | None = None


@router.get("/models")
async def models() -> dict[str, Any]:
    return {"object": "list", "data": [await model(MODEL)]}


@router.get("/models/{name}")
async def model(name: str) -> dict[str, Any]:
    if name != MODEL:
        raise HTTPException(404, f"The only model is {MODEL}.")
    return {"id": MODEL, "object": "model", "created": 0, "owned_by": "sqa"}


@router.post("/chat/completions")
async def chat(visit: Here, body: Chat) -> Response:
    said = [each for each in body.messages if each.role in ("user", "assistant")]
    if not said or said[-1].role != "user":
        raise HTTPException(400, "The last message must be the user's question.")
    system = [each.text for each in body.messages if each.role in ("system", "developer")]
    ticket, chore = None, ""
    if any(map(is_housekeeping, [said[-1].text, *system])):
        chore = _chore(said[-1].text)
    else:
        ticket = await run_in_threadpool(_submit, visit, body, said)
    head = {
        "id": f"chatcmpl-{ticket.id if ticket else token_hex(12)}",
        "created": int(time.time()),
        "model": MODEL,
    }

    async def result() -> tuple[str, dict[str, Any]]:
        return await run_in_threadpool(_result, visit, ticket) if ticket else (chore, {})

    async def events() -> AsyncIterator[str]:
        def event(delta: dict[str, str] | None, finish: str | None = None, **more: Any) -> str:
            choices = (
                [] if delta is None else [{"index": 0, "delta": delta, "finish_reason": finish}]
            )
            chunk = head | {"object": "chat.completion.chunk", "choices": choices, **more}
            return f"data: {json.dumps(chunk)}\n\n"

        yield event({"role": "assistant", "content": ""})
        while ticket and not ticket.done.done():
            await wait_for([ticket.done], _KEEP_ALIVE_SECONDS)
            yield ": working\n\n"
        text, sqa = await result()
        yield event({"content": text})
        yield event({}, "stop", **sqa)
        if (body.stream_options or {}).get("include_usage"):
            yield event(None, usage=_usage(ticket), **sqa)
        yield "data: [DONE]\n\n"

    if body.stream:
        unbuffered = {"X-Accel-Buffering": "no"}
        return StreamingResponse(events(), headers=unbuffered, media_type="text/event-stream")
    if ticket:
        await wait_for([ticket.done], None)
    text, sqa = await result()
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    completion = head | {"object": "chat.completion", "choices": [choice], "usage": _usage(ticket)}
    return Response(json.dumps(completion | sqa), media_type="application/json")


def _submit(visit: Visit, body: Chat, said: Sequence[Message]) -> Ticket:
    visit.count_question()
    person, metadata = visit.person, body.metadata or {}
    # A role or a site only chooses among the documents that the caller may see.
    chosen = {
        name: _short(metadata[name])
        for name in ("role", "site")
        if metadata.get(name) and getattr(person.identity, name) is None
    }
    person = replace(person, audience=replace(person.audience, **chosen))  # type: ignore[arg-type]
    user = body.user.get("email") if isinstance(body.user, dict) else body.user
    on_behalf = _short(visit.request.headers.get("x-openwebui-user-email") or user or "")
    earlier = [
        _exchange(asked.text, told.text)
        for asked, told in pairwise(said)
        if (asked.role, told.role) == ("user", "assistant") and asked.text.strip()
    ]
    try:
        return visit.site.desk.submit(
            person, checked(said[-1].text), earlier, "api", None, on_behalf
        )
    except Busy as error:
        raise HTTPException(503, str(error), {"Retry-After": "10"}) from None


def _short(value: object) -> str:
    return " ".join(str(value).encode(errors="replace").decode().split())[: people.LONGEST_NAME]


def _exchange(asked: str, told: str) -> Exchange:
    """An earlier follow-up is taken in the form in which it was answered."""
    if told.startswith(_READ_AS):
        asked, _, told = told.removeprefix(_READ_AS).partition("\n\n")
    question = asked.encode(errors="replace").decode()[-LONGEST_MESSAGE:]
    return Exchange(question, told.partition("\n\n")[0][:LONGEST_MESSAGE])


def _chore(prompt: str) -> str:
    """Reply to a client's task prompt without a model, so that no unchecked text is given."""
    asked = _LAST_QUESTION.findall(prompt)
    title = " ".join(asked[0].split()[:_TITLE_WORDS]) if asked else "A question about the rules"
    if "json" in prompt.lower():
        return json.dumps({"title": title, "tags": ["Rules"], "follow_ups": [], "queries": []})
    return title if "title" in prompt.lower() else asked[-1] if asked else prompt[:LONGEST_MESSAGE]


def _result(visit: Visit, ticket: Ticket) -> tuple[str, dict[str, Any]]:
    turn = turns.get_turn(visit.database, ticket.id)
    told = turn and turn.told and turn.told.for_audience(ticket.audience, visit.library.shelf)
    if not (turn and told):
        return BROKEN, {}
    base = visit.site.sign_in.public_url or str(visit.request.base_url)
    return _markdown(turn, told, base.rstrip("/")), {"sqa": asdict(told.answer)}


def _markdown(turn: Turn, told: Told, base: str) -> str:
    """Return the answer with its sources. Only our own marks are Markdown."""
    answer = told.answer
    parts = [_READ_AS + _text(turn.question)] if turn.question != turn.message else []
    parts.append(_text(answer.answer or answer.error or ""))
    if turn.outcome == "unsure":
        parts.append("This is the rule itself. Read it, or ask the rules' owner.")
    if turn.outcome == "warning" or cards.is_owners(answer):
        parts.append(f"*{answer.notes[-1].capitalize()}.*")
    if told.nearest:
        parts.append("The nearest rules:")
    for number, citation in enumerate(told.citations):
        source = told.source(citation)
        name = ", ".join(filter(None, [source.title, source.edition, cards.place(citation)]))
        role = "" if citation.role == "governing" else cards.ROLE_WORDS[citation.role]
        force = cards.force_words([citation.force], citation.informative)
        link = f"[{_text(name)}]({base}/source/{turn.id}/{number}#quote)"
        parts.append(" · ".join(filter(None, [role, force and f"**{force}**", link])))
        if citation.quote not in (answer.answer or ""):
            parts.append("  \n".join(f"> {line}" for line in _text(citation.quote).splitlines()))
    parts += [cards.OCR] * any(each.ocr for each in told.citations)
    parts += map(_text, cards.cautions(answer))
    if answer.unread:
        names = ", ".join(dict.fromkeys(each.document for each in answer.unread))
        parts.append(f"Not all of these could be read, so a rule may be missing: {_text(names)}.")
    return "\n\n".join(parts)


def _text(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _usage(ticket: Ticket | None) -> dict[str, int]:
    read, written = (ticket.prompt_tokens, ticket.completion_tokens) if ticket else (0, 0)
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
