"""What the routes share: the server's parts, and rendering a page."""

from dataclasses import dataclass
from datetime import date, datetime
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import jinja2
from fastapi import Depends, HTTPException, Request
from fastapi.responses import HTMLResponse, JSONResponse, RedirectResponse, Response
from limits import RateLimitItem, RateLimitItemPerMinute
from limits.strategies import FixedWindowRateLimiter

from sqa_prompts.serve import approvals, cards
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.desk import Desk
from sqa_prompts.serve.library import Library
from sqa_prompts.serve.people import Person
from sqa_prompts.serve.sign_in import SignIn
from sqa_prompts.serve.turns import LONGEST_MESSAGE

QUESTIONS = RateLimitItemPerMinute(30, namespace="questions")
PROGRAM_QUESTIONS = RateLimitItemPerMinute(1_200, namespace="questions")
_ERROR_TYPES = {401: "authentication_error", 403: "permission_error", 429: "rate_limit_error"}


@dataclass(frozen=True)
class Site:
    title: str
    database: Database
    library: Library
    desk: Desk
    sign_in: SignIn
    limiter: FixedWindowRateLimiter

    def count(self, limit: RateLimitItem, who: str) -> None:
        """Count one use, and raise a 429 if it is over the limit."""
        if not self.limiter.hit(limit, who):
            message = (
                f"That is more than {limit.amount:,} {limit.namespace} a minute. Wait a little."
            )
            raise HTTPException(429, message, {"Retry-After": "60"})


@dataclass(frozen=True)
class Visit:
    """One request from someone who has passed the gate."""

    request: Request
    site: Site
    person: Person

    @property
    def database(self) -> Database:
        return self.site.database

    @property
    def library(self) -> Library:
        return self.site.library

    def count_question(self) -> None:
        is_program = self.person.identity.kind == "program"
        self.site.count(PROGRAM_QUESTIONS if is_program else QUESTIONS, self.person.id)

    def page(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        """Render a whole page, with the counts in its menu and the last action's message."""
        unseen = "SELECT count(*) FROM turns WHERE person = ? AND unseen"
        values |= {
            "replies": self.database.value(unseen, self.person.id),
            "open_questions": self.person.is_owner and approvals.count_open(self.database),
            "done": self.request.session.pop("done", None),
        }
        return self.fragment(template, status, **values)

    def fragment(self, template: str, status: int = 200, **values: Any) -> HTMLResponse:
        values |= {"site": self.site, "person": self.person, "path": self.request.url.path}
        return HTMLResponse(_templates().get_template(template).render(values), status)

    def go_to(self, address: str, done: str | None = None) -> RedirectResponse:
        """Redirect after a change. `done` is shown once, on the next page."""
        if done:
            self.request.session["done"] = done
        return RedirectResponse(address, 303)


async def _visit(request: Request) -> Visit:
    return Visit(request, request.app.state.site, request.state.person)


Here = Annotated[Visit, Depends(_visit)]


def not_found() -> HTTPException:
    """The same for what does not exist and for what the person may not see."""
    return HTTPException(404, "There is no such page, or it is not open to you.")


def refusal(request: Request, site: Site, error: HTTPException | Any) -> Response:
    """Return an HTTP error as a page, or in OpenAI's format."""
    status, message = error.status_code, error.detail
    if request.url.path.startswith("/v1/"):
        kind = _ERROR_TYPES.get(
            status, "server_error" if status >= 500 else "invalid_request_error"
        )
        body = {"error": {"message": message, "type": kind, "param": None, "code": status}}
        return JSONResponse(body, status, error.headers)
    page = _templates().get_template("message.html.j2").render(site=site, message=message)
    return HTMLResponse(page, status, error.headers)


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"cards": cards, "LONGEST_MESSAGE": LONGEST_MESSAGE}
    environment.filters |= {"day": _day, "counted": _counted}
    return environment


def _day(moment: float | date) -> str:
    day = moment if isinstance(moment, date) else datetime.fromtimestamp(moment)
    return f"{day.day} {day:%b %Y}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
