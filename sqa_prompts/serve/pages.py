"""The pages for everyone: asking, conversations, feedback, sources, and role and site."""

from dataclasses import dataclass
from typing import Annotated, Literal

from fastapi import APIRouter, Form, HTTPException, Query
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse, Response

from rcd_io.errors import InputError
from sqa_prompts.documents.citations import Citation
from sqa_prompts.documents.formats.pages import render_page
from sqa_prompts.serve import cards, people, turns
from sqa_prompts.serve.desk import Busy, exchanges, wait_for
from sqa_prompts.serve.shelf import Version
from sqa_prompts.serve.site import Here, Visit, not_found
from sqa_prompts.serve.turns import LONGEST_MESSAGE, Source, Told, Turn

_LISTED, _IN_SIDEBAR = 50, 12  # conversations
_PASSAGES, _BEFORE_QUOTE = 60, 15  # on a page of a source
_MOST_PICTURES = 4
_POLL_SECONDS = 3.0

Text = Annotated[str, Form()]
Skip = Annotated[int, Query(ge=0, le=10**9)]
router = APIRouter()


@dataclass(frozen=True)
class Card:
    """A turn as its asker sees it now."""

    turn: Turn
    stage: str  # that of its ticket, or "done", "withheld" or "lost"
    told: Told | None
    ahead: int = 0
    outdated: bool = False  # a document that it cites has changed since


def card_of(visit: Visit, turn: Turn) -> Card:
    audience, shelf, desk = visit.person.audience, visit.library.shelf, visit.site.desk
    if turn.told is None:
        if ticket := desk.ticket(turn.id):
            rule = (
                ticket.rule.result().for_audience(audience, shelf) if ticket.rule.done() else None
            )
            return Card(turn, ticket.stage, rule, desk.ahead_of(ticket))
        turn = turns.get_turn(visit.database, turn.id) or turn  # it may just have been answered
    if turn.told is None:
        return Card(turn, "lost", None)
    if not (told := turn.told.for_audience(audience, shelf)):
        return Card(turn, "withheld", None)
    is_current = told.is_current(turn.audience, shelf) or not visit.library.ready.is_set()
    return Card(turn, "done", told, outdated=not is_current)


def _own_turn(visit: Visit, key: str) -> Turn:
    turn = turns.get_turn(visit.database, key)
    if turn is None or turn.person != visit.person.id:
        raise not_found()
    return turn


def _conversation_page(visit: Visit, found: list[Turn], status: int = 200, **more: str) -> Response:
    shelf = visit.library.shelf
    return visit.page(
        "ask.html.j2",
        status,
        shown=[card_of(visit, turn) for turn in found],
        recent=turns.conversations(visit.database, visit.person.id, _IN_SIDEBAR),
        documents=shelf.in_force(visit.person.audience),
        **more,
    )


@router.get("/")
def home(visit: Here) -> Response:
    return _conversation_page(visit, [])


@router.post("/ask")
def ask(visit: Here, message: Text = "", conversation: Text = "", about: Text = "") -> Response:
    """`about` is the turn that asked for a missing fact, if the message gives it."""
    found = turns.conversation(visit.database, visit.person.id, conversation)
    if conversation and not found:
        raise not_found()
    try:
        visit.count_question()
        relevant = [turn for turn in found if turn.id == about] or found
        earlier = exchanges(relevant, visit.person.audience, visit.library.shelf)
        key = conversation or None
        ticket = visit.site.desk.submit(visit.person, checked(message), earlier, "page", key)
    except Busy as error:
        return _conversation_page(visit, found, 503, problem=str(error), typed=message)
    except HTTPException as error:
        typed = message[: 2 * LONGEST_MESSAGE]
        return _conversation_page(
            visit, found, error.status_code, problem=error.detail, typed=typed
        )
    return visit.go_to(f"/c/{conversation or ticket.id}#t-{ticket.id}")


def checked(message: str) -> str:
    """Return a question on one line, or raise a 400."""
    text = " ".join(message.encode(errors="replace").decode().replace("\0", " ").split())
    if not text:
        raise HTTPException(400, "Type a question.")
    if len(text) > LONGEST_MESSAGE:
        raise HTTPException(400, f"A question can have up to {LONGEST_MESSAGE:,} characters.")
    return text


@router.get("/c/{key}")
def conversation(visit: Here, key: str) -> Response:
    if not (found := turns.conversation(visit.database, visit.person.id, key)):
        raise not_found()
    if any(turn.unseen for turn in found):
        visit.database.rows("UPDATE turns SET unseen = 0 WHERE conversation = ?", key)
    return _conversation_page(visit, found)


@router.get("/history")
def history(visit: Here, skip: Skip = 0) -> Response:
    found = turns.conversations(visit.database, visit.person.id, _LISTED + 1, skip)
    older = skip + _LISTED if found[_LISTED:] else None
    return visit.page("history.html.j2", recent=found[:_LISTED], older=older)


@router.get("/turns/{key}")
async def progress(visit: Here, key: str, after: str = "") -> Response:
    """Return a turn's card, once it has left the stage `after` or a few seconds have passed."""
    ticket = visit.site.desk.ticket(key)
    if ticket and ticket.person == visit.person.id and ticket.stage == after:
        coming = [each for each in (ticket.started, ticket.rule) if not each.done()]
        await wait_for([*coming, ticket.done], _POLL_SECONDS)
    card = await run_in_threadpool(lambda: card_of(visit, _own_turn(visit, key)))
    return visit.fragment("turn.html.j2", card=card)


@router.post("/turns/{key}/feedback")
def feedback(
    visit: Here,
    key: str,
    action: Annotated[Literal["right", "wrong", "comment", "send"], Form()],
    comment: Text = "",
) -> Response:
    turn = _own_turn(visit, key)
    if turn.told is None:
        raise HTTPException(409, "The question has not been answered yet.")
    if len(comment := " ".join(comment.split())) > LONGEST_MESSAGE:
        raise HTTPException(400, f"A comment can have up to {LONGEST_MESSAGE:,} characters.")
    changes: dict[str, object] = {"comment": comment} if comment else {}
    changes |= {"rating": action == "right"} if action in ("right", "wrong") else {}
    changes |= {"sent": True} if action == "send" else {}
    if changes:
        is_open = action in ("wrong", "send") or (action == "comment" and turn.rating is False)
        visit.database.update("turns", key, **changes, settled=turn.settled and not is_open)
    return visit.go_to(f"/c/{turn.conversation}#f-{key}")


@router.get("/me")
def profile(visit: Here) -> Response:
    shelf, audience = visit.library.shelf, visit.person.audience
    return visit.page(
        "profile.html.j2",
        roles=shelf.named("roles", audience),
        sites=shelf.named("sites", audience),
    )


@router.post("/me")
def save_profile(visit: Here, role: Text = "", site: Text = "") -> Response:
    people.choose(visit.database, visit.person.identity, role, site)
    return visit.go_to("/", "Your role and site are saved.")


@router.post("/sign-out")
def sign_out(visit: Here) -> Response:
    people.revoke_tokens(visit.database, visit.person.id)
    visit.request.session.clear()
    return visit.fragment("message.html.j2", message="You have signed out.", signed_out=True)


# Sources. These routes are also under /owner, where they are open whoever may see the document.

sources = APIRouter()


def _cited(visit: Visit, key: str, number: int) -> tuple[Citation, Source, Version]:
    """Anyone who may see the document may follow the link, which shows nothing of the question."""
    turn, ticket = turns.get_turn(visit.database, key), visit.site.desk.ticket(key)
    told = (turn and turn.told) or (ticket.rule.result() if ticket and ticket.rule.done() else None)
    if told is None or not 0 <= number < len(told.citations):
        raise not_found()
    source = told.source(citation := told.citations[number])
    is_open = visit.library.shelf.may_see(visit.person.audience, source.document)
    if source.version is None or not (is_open or visit.request.url.path.startswith("/owner/")):
        raise not_found()
    if not visit.library.catalogue.file_of(
        version := visit.library.catalogue.version(source.version)
    ).exists():
        raise HTTPException(410, "The rules' owner has deleted this document.")
    return citation, source, version


@sources.get("/source/{key}/{number}")
def source(
    visit: Here, key: str, number: int, start: Annotated[int | None, Query(ge=0)] = None
) -> Response:
    citation, cited, version = _cited(visit, key, number)
    shelf = visit.library.shelf
    listed, passages = shelf.documents[cited.document], visit.library.text_of(version).passages
    marks = cards.locate(citation, passages)
    first = max(min(marks, default=0) - _BEFORE_QUOTE, 0) if start is None else start
    pages = sorted({box.page for box in citation.boxes})[:_MOST_PICTURES] if start is None else []
    turn = turns.get_turn(visit.database, key)
    is_own = turn and turn.person == visit.person.id and turn.channel != "api"
    later = [
        each for each in shelf.later_editions(listed) if each.applies_to(visit.person.audience)
    ]
    is_current = listed.version == version and shelf.state(listed) == "current" and not later
    return visit.page(
        "source.html.j2",
        citation=citation,
        source=cited,
        pages=pages,
        passages=[*enumerate(passages)][first : first + _PASSAGES],
        marks=marks,
        earlier=max(first - _PASSAGES, 0) if first else None,
        later=first + _PASSAGES if first + _PASSAGES < len(passages) else None,
        back=f"/c/{turn.conversation}#t-{key}" if turn and is_own else None,
        is_current=is_current or not visit.library.ready.is_set(),
    )


@sources.get("/source/{key}/{number}/page/{page}")
def picture(visit: Here, key: str, number: int, page: int) -> Response:
    _, _, version = _cited(visit, key, number)
    try:
        return Response(
            render_page(visit.library.catalogue.file_of(version), page), media_type="image/png"
        )
    except InputError:
        raise not_found() from None


@sources.get("/source/{key}/{number}/file")
def original(visit: Here, key: str, number: int) -> Response:
    """Send the file as a download, since a web page among the documents must not run here."""
    citation, _, version = _cited(visit, key, number)
    name = (citation.document or "").rpartition("/")[2]
    file = visit.library.catalogue.file_of(version)
    return FileResponse(file, filename=name, media_type="application/octet-stream")
