"""The owner's pages for answers: the queue, approvals, spot checks, exports, people and keys."""

import hashlib
import re
import secrets
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, HTTPException
from fastapi.responses import FileResponse, Response
from starlette.background import BackgroundTask

from sqa_prompts.answers import Answer
from sqa_prompts.checks import check
from sqa_prompts.datasets.sheets import write_csv, write_sheet
from sqa_prompts.documents.citations import Citation, by_score
from sqa_prompts.serve import approvals, exports, people, threshold, turns
from sqa_prompts.serve.pages import Skip, Text, checked
from sqa_prompts.serve.people import Identity, folded, names_in
from sqa_prompts.serve.shelf import Shelf
from sqa_prompts.serve.site import Here, Visit, not_found
from sqa_prompts.serve.turns import Turn

LONGEST_REPLY = 4_000  # characters
_LISTED = 50
_RULES = 8  # to choose from
_DRIFTS = ("weakened", "strengthened", "reversed", "wrong_number")  # the owner is asked about these

Tick = Annotated[bool, Form()]
router = APIRouter(prefix="/owner")


def _page_of(items: list[Any], skip: int) -> dict[str, Any]:
    later = skip + _LISTED if items[skip + _LISTED :] else None
    return {"items": items[skip : skip + _LISTED], "later": later}


def _require_ready(visit: Visit) -> None:
    if not visit.library.ready.is_set():
        raise HTTPException(503, "The documents are still being read. Try again shortly.")


# The queue.


@router.get("")
def queue(visit: Here, skip: Skip = 0) -> Response:
    shelf, is_ready = visit.library.shelf, visit.library.ready.is_set()
    lapsed = sum(
        is_ready and each.has_lapsed(shelf) for each in approvals.approvals(visit.database)
    )
    items = approvals.queue(visit.database, shelf)
    return visit.page("queue.html.j2", lapsed=lapsed, **_page_of(items, skip))


def _answered(visit: Visit, key: str) -> Turn:
    _require_ready(visit)
    turn = turns.get_turn(visit.database, key)
    if turn is None or turn.told is None:
        raise not_found()
    return turn


def _is_standing(turn: Turn, shelf: Shelf) -> bool:
    """Whether the answer has a rule, and its sources are as they were."""
    told = turn.proposed
    is_named = told.has_current_names(shelf)
    return bool(told.answer.citations) and is_named and told.is_current(turn.audience, shelf)


def _can_approve(turn: Turn, shelf: Shelf) -> bool:
    answer = turn.proposed.answer
    is_fit = answer.answer is not None and not answer.warning and turn.correct is not False
    return is_fit and _is_standing(turn, shelf)


def _rules(visit: Visit, turn: Turn, search: str) -> tuple[Shelf, dict[str, Citation]]:
    """Return the provisions that a reply may cite, from the documents that the asker has."""
    shelf, index = visit.library.open(turn.audience)
    candidates = index.candidates(checked(search) if search.strip() else turn.question)
    found = [*turn.proposed.answer.citations] if _is_standing(turn, shelf) else []
    found += [each for each, _ in by_score(candidates)]
    names = {each.name for each in shelf.in_force(turn.audience)}
    rules: dict[str, Citation] = {}
    for each in (each for each in found if each.document in names):
        key = hashlib.sha256(repr((each.document, each.section, each.quote)).encode()).hexdigest()
        rules.setdefault(key[:16], each)
    return shelf, dict([*rules.items()][:_RULES])


def _review_page(visit: Visit, turn: Turn, search: str, status: int = 200, **more: Any) -> Response:
    shelf, rules = _rules(visit, turn, search)
    earlier = [
        a
        for a in approvals.approvals(visit.database, turn.wording)
        if a.is_for(turn.audience, shelf)
    ]
    if earlier and "typed" not in more:
        answer = earlier[0].told.answer
        quotes = {each.quote for each in answer.citations}
        chosen = [key for key, each in rules.items() if each.quote in quotes]
        more["typed"] = {"text": answer.answer, "decision": answer.decision, "rules": chosen}
        more["typed"]["everyone"] = earlier[0].everyone
    return visit.page(
        "review.html.j2",
        status,
        turn=turn,
        alike=approvals.same_question(visit.database, turn, shelf),
        can_approve=_can_approve(turn, shelf),
        rules=rules,
        editions={each.name: each.label for each in shelf.documents.values()},
        search=search,
        longest=LONGEST_REPLY,
        **more,
    )


@router.get("/review/{key}")
def review(visit: Here, key: str, search: str = "") -> Response:
    return _review_page(visit, _answered(visit, key), search)


def _approve(
    visit: Visit, turn: Turn, answer: Answer, shelf: Shelf, everyone: bool, is_correction: bool
) -> Response:
    people.remember(visit.database, visit.person.identity)
    told = approvals.as_approved(answer, shelf)
    how: dict[str, Any] = {"everyone": everyone, "is_correction": is_correction}
    approvals.approve(visit.database, turn, told, shelf, owner=visit.person.id, **how)
    return visit.go_to("/owner", "Saved. The same question gets this answer from now on.")


@router.post("/review/{key}/approve")
def approve(visit: Here, key: str, everyone: Tick = False) -> Response:
    turn, shelf = _answered(visit, key), visit.library.shelf
    if not _can_approve(turn, shelf):
        raise HTTPException(
            409, "This answer is marked wrong, or cites no current rule. Write one."
        )
    return _approve(visit, turn, turn.proposed.answer, shelf, everyone, is_correction=False)


@router.post("/review/{key}/correct")
def correct(
    visit: Here,
    key: str,
    text: Text = "",
    decision: Annotated[Literal["yes", "no", "depends"] | None, Form()] = None,
    rule: Annotated[list[str], Form()] = [],  # noqa: B006 (FastAPI copies it)
    search: Text = "",
    everyone: Tick = False,
    anyway: Tick = False,
    action: Text = "save",
) -> Response:
    """Save the owner's own answer. Its force is checked, but the owner has the last word."""
    turn, text = _answered(visit, key), text.replace("\r\n", "\n").strip()
    typed = {"text": text, "decision": decision, "rules": rule, "everyone": everyone}
    if action == "search":
        return _review_page(visit, turn, search, typed=typed)
    shelf, rules = _rules(visit, turn, search)
    problem = None
    if not text or len(text) > LONGEST_REPLY:
        problem = f"Write an answer of up to {LONGEST_REPLY:,} characters."
    elif not set(rule) <= set(rules):
        problem = "The list of rules has changed. Choose the rule again."
    elif (opening := re.match(r"(yes|no)(?:[.,!:;]|$)", text.lower())) and decision != opening[1]:
        problem = f"The answer starts with “{opening[1].title()}”, so choose that as the decision."
    if problem:
        return _review_page(visit, turn, search, 400, typed=typed, problem=problem)

    cited = [
        replace(rules[each], role="restated" if at else "governing")
        for at, each in enumerate(dict.fromkeys(rule))
    ]
    if decision in ("yes", "no") and not opening:
        text = f"{decision.title()}. {text}"
    quotes = [each.quote for each in cited]
    lexicon = visit.library.lexicon
    found = check(turn.question, quotes, text, lexicon=lexicon, meaning=False) if cited else None
    drifts = [f for f in found.findings if f.kind in _DRIFTS] if found else []
    if drifts and not anyway:
        return _review_page(visit, turn, search, 409, typed=typed, drifts=drifts)
    answer = replace(
        turn.proposed.answer,
        answer=text,
        decision=decision,
        depends_on=text if decision == "depends" else None,
        citations=cited,
        force=cited[0].force if cited and not cited[0].informative else None,
        verdict=found.verdict if found and drifts else "kept" if found else None,
        findings=drifts,
    )
    return _approve(visit, turn, answer, shelf, everyone, is_correction=True)


@router.post("/review/{key}/dismiss")
def dismiss(visit: Here, key: str) -> Response:
    approvals.dismiss(visit.database, _answered(visit, key), visit.library.shelf)
    return visit.go_to("/owner", "It has left the queue.")


@router.get("/approved")
def approved(visit: Here, skip: Skip = 0) -> Response:
    _require_ready(visit)
    shelf = visit.library.shelf
    items = [(each, each.has_lapsed(shelf)) for each in approvals.approvals(visit.database)]
    items.sort(key=lambda pair: not pair[1])
    return visit.page("approved.html.j2", **_page_of(items, skip))


@router.post("/approved/withdraw")
def withdraw(visit: Here, approval: Annotated[int, Form(ge=0, lt=2**63)]) -> Response:
    approvals.withdraw(visit.database, approval)
    return visit.go_to("/owner/approved", "Withdrawn. The model answers that question again.")


# Spot checks and the threshold.


def _next_check(visit: Visit) -> tuple[str | None, Turn | None]:
    _require_ready(visit)
    if (setup := threshold.latest_setup(visit.database)) is None:
        return None, None
    return setup, threshold.next_check(visit.database, setup, visit.site.desk.retrieval_score)


def _quality_page(visit: Visit, **more: Any) -> Response:
    setup = threshold.latest_setup(visit.database)
    periods, unit = threshold.history(visit.database)
    return visit.page(
        "quality.html.j2",
        sample=threshold.sample(visit.database, setup or ""),
        limit=threshold.in_force(visit.database, setup),
        periods=periods,
        unit=unit,
        days=threshold.DAYS,
        **more,
    )


@router.get("/quality")
def quality(visit: Here) -> Response:
    return _quality_page(visit)


@router.get("/check")
def spot_check(visit: Here) -> Response:
    setup, turn = _next_check(visit)
    count = len(threshold.sample(visit.database, setup or ""))
    return visit.page("check.html.j2", turn=turn, count=count)


@router.post("/check/{key}")
def label(visit: Here, key: str, right: Tick) -> Response:
    turn = _answered(visit, key)
    if turn.drawn is None:
        raise not_found()
    visit.database.update("turns", key, correct=right, settled=turn.settled and right)
    return visit.go_to("/owner/check", None if right else "It is in the queue, to be corrected.")


@router.post("/recalibrate")
def recalibrate(visit: Here, risk: Annotated[float, Form(ge=0.1, le=50)] = 5) -> Response:
    setup, _ = _next_check(visit)  # takes in the answers that are drawn and already reviewed
    result = threshold.recalibrate(visit.database, setup or "", risk / 100)
    if isinstance(result, threshold.Shortfall):
        return _quality_page(visit, shortfall=result, risk=risk)
    return visit.go_to("/owner/quality", "The new threshold is in force.")


@router.post("/threshold-off")
def threshold_off(visit: Here) -> Response:
    threshold.turn_off(visit.database, threshold.latest_setup(visit.database) or "")
    return visit.go_to("/owner/quality", "Every answer that passes the check is given again.")


# Exports.


def _download(visit: Visit, name: str, write: Callable[[Path], None]) -> Response:
    folder = TemporaryDirectory(prefix="export-", dir=visit.database.folder)
    write(path := Path(folder.name, name))
    return FileResponse(path, filename=name, background=BackgroundTask(folder.cleanup))


@router.get("/log.csv")
def log(visit: Here) -> Response:
    return _download(visit, "log.csv", lambda path: write_csv(exports.log(visit.database), path))


@router.get("/dataset.{suffix}")
def dataset(visit: Here, suffix: Literal["xlsx", "csv", "jsonl"], fair: bool = False) -> Response:
    _require_ready(visit)
    if not (rows := exports.dataset(visit.database, visit.library.shelf, fair=fair)):
        raise HTTPException(404, "No such answer has been reviewed yet.")
    name = f"{'spot-checks' if fair else 'reviewed'}.{suffix}"
    return _download(visit, name, lambda path: write_sheet(rows, path, ticked=["reviewed"]))


# People and keys.


def _people_page(visit: Visit, search: str = "", **more: Any) -> Response:
    found = people.find_people(visit.database, search, _LISTED)
    keys = people.keys(visit.database)
    return visit.page("people.html.j2", found=found, search=search, keys=keys, **more)


@router.get("/people")
def people_page(visit: Here, search: str = "", deleting: str = "") -> Response:
    return _people_page(visit, search, deleting=deleting)


@router.post("/people/delete")
def delete_person(visit: Here, name: Annotated[str, Form(min_length=1)]) -> Response:
    count = people.delete_person(visit.database, name)
    return visit.go_to("/owner/people", f"Deleted, with {count:,} question{'s' * (count != 1)}.")


@router.post("/keys")
def make_key(
    visit: Here,
    name: Annotated[str, Form(min_length=1, max_length=people.LONGEST_NAME)],
    groups: Annotated[str, Form(max_length=2_000)] = "",
) -> Response:
    program = Identity(f"program:{secrets.token_hex(8)}", name, "program", folded(names_in(groups)))
    return _people_page(visit, key=people.issue_token(visit.database, program))


@router.post("/keys/revoke")
def revoke_key(visit: Here, program: Text) -> Response:
    people.revoke_tokens(visit.database, program)
    return visit.go_to("/owner/people", "The key no longer works.")
