"""The gateway as ASGI middleware. `_Exchange.run` follows one request from start to end."""

import logging
from typing import Any

import regex
from prometheus_client import Counter
from rapidfuzz import fuzz
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from sqa_prompts.checks import VERDICTS
from sqa_prompts.gateway.abilities import Abilities
from sqa_prompts.gateway.calls import CHAT, Calls
from sqa_prompts.gateway.context import LONGEST_CONTEXT, Context, find_context
from sqa_prompts.gateway.pool import JobFailed, Pool
from sqa_prompts.gateway.replies import Reply
from sqa_prompts.gateway.request import ChatRequest, Json, continuing
from sqa_prompts.gateway.review import Review
from sqa_prompts.gateway.steering import Plan, phrases_for
from sqa_prompts.prompts.thinking import without_thinking

LARGEST_BODY = 64 << 20  # bytes of a chat request
_SAME_QUOTE = 80  # of 100: how like the context a model's quotation must be

_GUARDED = Counter("sqa_gateway_guarded", "Chat requests whose answer got a verdict.", ["route"])
_PASSED = Counter("sqa_gateway_passed", "Chat requests that were passed through.")
_UNGUARDED = Counter("sqa_gateway_unguarded", "Chat requests with context, but no verdict.")
_DRIFT = Counter("sqa_gateway_drift", "Answers that changed a rule's force.", ["outcome"])

Reviews = dict[int, Review]  # by the index of the choice

log = logging.getLogger(__name__)


class Gateway:
    """Guards the chat requests to `app` that mark their context. All others reach it unchanged."""

    def __init__(
        self,
        app: ASGIApp,
        pool: Pool,
        pattern: regex.Pattern[str] | None = None,
        in_vllm: bool = False,
    ) -> None:
        self._app, self._pool, self._abilities = app, pool, Abilities(in_vllm)
        self._pattern, self._in_vllm = pattern, in_vllm
        for route in ("guarded", "started", "checked", "retried"):
            _GUARDED.labels(route)
        for outcome in ("corrected", "marked"):
            _DRIFT.labels(outcome)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._is_chat(scope):
            await self._app(scope, receive, send)
            return
        parts, more = bytearray(), True
        while more:
            if (message := await receive())["type"] == "http.disconnect":
                return
            parts += message.get("body", b"")
            more = message.get("more_body", False)
            if len(parts) > LARGEST_BODY:
                cause = f"a chat request may have at most {LARGEST_BODY >> 20} MB"
                await error_response(413, cause)(scope, receive, send)
                return
        request = ChatRequest(raw := bytes(parts))
        calls = Calls(self._app, scope, raw, receive, send)
        await _Exchange(request, calls, self._pool, self._abilities).run(self._pattern)

    def _is_chat(self, scope: Scope) -> bool:
        if scope["type"] != "http" or scope["method"] != "POST":
            return False
        if self._in_vllm:  # its key protects only some paths, so no other may match
            return bool(scope["path"].removeprefix(scope.get("root_path", "")) == f"/v1{CHAT}")
        return bool(scope["path"].rstrip("/").endswith(CHAT))


class _Exchange:
    """One chat request, and the calls to the server that it takes."""

    def __init__(self, request: ChatRequest, calls: Calls, pool: Pool, abilities: Abilities):
        self._request, self._calls, self._pool, self._abilities = request, calls, pool, abilities
        self._unused: list[Reply] = []  # their tokens count towards the reply's usage

    async def run(self, pattern: regex.Pattern[str] | None) -> None:
        try:
            context = self._find_context(pattern)
            plan = await self._plan(context) if context else None
        except JobFailed as failure:
            await self._deliver_unchecked(await self._calls.answer(), str(failure), "en")
            return
        if context is None or plan is None:
            _PASSED.inc()
            await self._calls.pass_through()
            return
        route, reply = await self._answer(context, plan)
        try:
            reviews = await self._review(context, reply)
        except JobFailed as failure:
            await self._deliver_unchecked(reply, str(failure), plan.language)
            return
        if route != "guarded" and (second := await self._retry(context, reply, reviews)):
            route, (reply, reviews) = "retried", second
        if not context.has_sources and self._shorten(plan, reply, reviews):
            reviews = {0: Review("kept", reviews[0].force, reviews[0].rule, shortened=True)}
        await self._deliver(route, reply, reviews)

    def _find_context(self, pattern: regex.Pattern[str] | None) -> Context | None:
        if self._request.must_call_a_tool:
            return None
        try:
            context = find_context(self._request.body.get("messages"), pattern)
        except TimeoutError:
            raise JobFailed("finding the context took too long") from None
        if context and sum(map(len, context.passages)) > LONGEST_CONTEXT:
            raise JobFailed(f"the context is longer than {LONGEST_CONTEXT:,} characters")
        return context

    async def _plan(self, context: Context) -> Plan | None:
        plan = await self._run(
            "plan",
            context,
            may_steer=self._request.may_be_steered and not context.is_for_a_program,
            may_quote=self._request.may_quote,
            citations=context.citations,
            room=self._request.room,
        )
        return Plan(**plan) if plan else None

    async def _answer(self, context: Context, plan: Plan) -> tuple[str, Reply]:
        """Get the first reply, by the best route that the server and the request allow."""
        request, calls = self._request, self._calls
        ability = await self._abilities.of(request.model, calls) if plan.guard else None
        if ability and ability.guards and plan.guard:
            waits = plan.quotes and plan.leans and request.may_be_shortened
            labels = (
                [*phrases_for(plan.language).labels.values()]
                if waits and not context.has_sources
                else []
            )
            guarded = request.guarded(plan.guard)
            reply = await calls.answer(guarded, hold=context.has_sources, labels=labels)
            if reply.has_sent or b"rcd_guard" not in reply.error:
                if _began_as_planned(reply, plan):
                    # With no forced opening, a reply does not show that a server used the guard.
                    is_shown = plan.starts or self._abilities.in_vllm
                    return "guarded" if is_shown else "checked", reply
                self._abilities.forget()  # another server may have taken over the address
                return "checked", reply
            log.warning("the server refused a guard, so the answer is only checked")
        may_start = ability and ability.continues and plan.lead and request.may_be_started
        if may_start and (start := await self._choose_start(plan)):
            hold = plan.leans or context.has_sources
            reply = await calls.answer(continuing(request.body, start), lead=start, hold=hold)
            if reply.status != 400:  # the start may have made the prompt too long
                return "started", reply
        is_parsed = request.is_formatted or context.is_for_a_program or context.has_sources
        hold = plan.is_question or is_parsed
        return "checked", await calls.answer(hold=hold and request.prefill is None)

    async def _choose_start(self, plan: Plan) -> str | None:
        """Have the model quote a rule, and return a start that has the context's own words."""
        reply = await self._calls.ask(self._request.quoting(plan.lead))
        self._unused.append(reply)
        written = reply.choices[0].text.removeprefix(plan.lead) if 0 in reply.choices else ""
        # A model may quote a part of a rule, or copy on past its end.
        alike = [each for each in plan.quotes if fuzz.partial_ratio(written, each) >= _SAME_QUOTE]
        if not alike or written.count(" ") < 2:
            return None
        quote = max(alike, key=lambda each: fuzz.ratio(written, each))
        return f'{plan.lead}{quote}"{plan.quotes[quote]}'

    async def _review(self, context: Context, reply: Reply) -> Reviews:
        """Review each choice that has words. Those beside a tool call count only if they drift."""
        found, prefill = {}, self._request.prefill or ""
        for index, choice in reply.choices.items():
            if choice.parts and not self._calls.has_left:
                text = prefill + choice.text.removeprefix(prefill)
                review = await self._run("review", context, reply=text)
                if review and (review["note"] or not choice.calls_tools):
                    found[index] = Review(**review)
        return found

    async def _retry(
        self, context: Context, first: Reply, reviews: Reviews
    ) -> tuple[Reply, Reviews] | None:
        """Ask again after a drift that the client has not seen. None means that `first` stands."""
        is_whole = first.is_complete and len(first.choices) == 1 and self._request.prefill is None
        if not (is_whole and first.is_held and 0 in reviews and reviews[0].complaint):
            return None
        answer, lead = without_thinking(first.choices[0].text), first.lead
        if lead and reviews[0].mended.startswith(lead):
            body, lead = self._request.body, reviews[0].mended
        else:
            body = self._request.corrected(answer, reviews[0].complaint)
        second = await self._calls.answer(continuing(body, lead) if lead else body, lead, hold=True)
        try:
            reviews = await self._review(context, second)
        except JobFailed:
            reviews = {}
        if not (second.has_sent or (reviews and second.is_complete)):
            self._unused.append(second)
            return None
        self._unused.append(first)
        if not any(each.note for each in reviews.values()):
            _DRIFT.labels("corrected").inc()
        return second, reviews

    def _shorten(self, plan: Plan, reply: Reply, reviews: Reviews) -> bool:
        """Leave out a short conclusion that does not keep to the rule which it follows."""
        review = reviews.get(0)
        if not (review and review.rule and (review.note or review.in_doubt)):
            return False
        end = plan.end_of_label(reply.choices[0].text, review.rule)
        is_shortened = self._request.may_be_shortened and end is not None and reply.shorten(end)
        if is_shortened and review.note:
            _DRIFT.labels("corrected").inc()
        return is_shortened

    async def _deliver(self, route: str, reply: Reply, reviews: Reviews) -> None:
        if not reviews:
            await self._deliver_unchecked(reply, "the reply holds no answer", None)
            return
        for index, review in reviews.items():
            if review.note:
                _DRIFT.labels("marked").inc()
                if review.marked and not reply.has_sent and not self._request.prefill:
                    reply.replace(index, review.marked)
                elif not self._request.is_formatted:  # a note would break its choice or grammar
                    reply.append(index, review.note)
        for each in self._unused:
            reply.add_usage(each)
        _GUARDED.labels(route).inc()
        await reply.deliver(_result(route, reviews, len(reply.choices)))

    async def _deliver_unchecked(self, reply: Reply, reason: str, language: str | None) -> None:
        """Send a reply that has no verdict. With a `language`, its text says so."""
        if self._calls.has_left:
            return
        answers = {at: each for at, each in reply.choices.items() if not each.calls_tools}
        if not answers:  # an error, or only tool calls
            _PASSED.inc()
            await reply.deliver()
            return
        for index, answer in answers.items():
            is_prose = not (self._request.is_formatted or answer.text.lstrip().startswith("{"))
            if language and answer.parts and is_prose:
                reply.append(index, f"\n\n{phrases_for(language).unchecked}")
        _UNGUARDED.inc()
        await reply.deliver({"route": "unguarded", "verdict": None, "reason": reason})

    async def _run(self, job: str, context: Context, **arguments: Any) -> Any:
        question, passages = context.question, context.passages
        return await self._pool.run(job, question=question, passages=passages, **arguments)


def error_response(status: int, message: str) -> JSONResponse:
    error = {"message": f"sqa gateway: {message}", "type": "gateway_error", "code": status}
    return JSONResponse({"error": error}, status)


def _began_as_planned(reply: Reply, plan: Plan) -> bool:
    """Return False if an answer shows that the server ignored the guard."""
    texts = (each.text for each in reply.choices.values() if not each.calls_tools)
    return not plan.starts or all(
        any(start.startswith(answer[: len(start)]) for start in plan.starts)
        for answer in map(without_thinking, texts)
    )


def _result(route: str, reviews: Reviews, choices: int) -> Json:
    """Return the value of `sqa`. With several choices, it is about the worst."""
    worst = min(reviews.values(), key=lambda each: VERDICTS.index(each.verdict))
    result: Json = {"route": route, "verdict": worst.verdict, "force": worst.force}
    result |= {"rule": worst.rule, "findings": worst.findings}
    if worst.shortened:
        result["shortened"] = True
    if choices > 1:
        result["verdicts"] = [
            n.verdict if (n := reviews.get(at)) else None for at in range(choices)
        ]
    return result
