"""The owner's pages for documents: adding, replacing and retiring them, and what changed."""

from collections import Counter
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, File, Form, HTTPException, UploadFile
from fastapi.responses import Response

from sqa_prompts.serve.gate import UPLOAD_BYTES
from sqa_prompts.serve.pages import Skip, Text
from sqa_prompts.serve.people import LONGEST_NAME, names_in
from sqa_prompts.serve.shelf import Listed
from sqa_prompts.serve.site import Here, Visit, not_found

_CHANGES = 200  # on a page
_MOST_NAMES = 200

router = APIRouter(prefix="/owner")


def _typed_settings(
    edition: Text = "", effective: Text = "", sites: Text = "", roles: Text = "", readers: Text = ""
) -> dict[str, Any]:
    lists = {"sites": names_in(sites), "roles": names_in(roles), "readers": names_in(readers)}
    if any(len(names) > _MOST_NAMES for names in lists.values()):
        raise HTTPException(400, f"A list can have up to {_MOST_NAMES} names. Use a group.")
    if any(len(name) > LONGEST_NAME for name in (edition, *lists["sites"], *lists["roles"])):
        raise HTTPException(400, f"An edition, site or role has up to {LONGEST_NAME} characters.")
    try:
        day = date.fromisoformat(effective) if effective else None
    except ValueError:
        raise HTTPException(400, "Give the date as year-month-day, such as 2027-03-01.") from None
    return {"edition": edition.strip(), "effective": day, **lists}


Settings = Annotated[dict[str, Any], Depends(_typed_settings)]
Replaces = Annotated[int | None, Form()]


def _listed(visit: Visit, number: int) -> Listed:
    if not (listed := visit.library.shelf.documents.get(number)) or listed.deleted:
        raise not_found()
    return listed


@router.get("/documents")
def documents(visit: Here) -> Response:
    shelf = visit.library.shelf
    kept = [each for each in shelf.documents.values() if not each.deleted]
    listed = sorted(kept, key=lambda each: (each.title.casefold(), -each.id))
    compared = {each.id: visit.library.comparison(each) for each in listed}
    kinds = {n: Counter(each.kind for each in found[1]) for n, found in compared.items() if found}
    return visit.page(
        "documents.html.j2", shelf=shelf, listed=listed, kinds=kinds, limit=UPLOAD_BYTES
    )


@router.post("/uploads")
def upload(
    visit: Here,
    files: Annotated[list[UploadFile], File()],
    settings: Settings,
    replaces: Replaces = None,
) -> Response:
    """A replacement takes over the sites, roles and readers of the document that it replaces."""
    if replaces is not None:
        if len(files) != 1:
            raise HTTPException(400, "Choose one file to replace a document.")
        old = _listed(visit, replaces)
        settings |= {"sites": old.sites, "roles": old.roles, "readers": old.readers}
        settings["replaces"] = old.id
    added = []
    for each in files:
        with visit.library.changing() as catalogue:
            added.append(catalogue.upload(each.file, each.filename or "", settings))
    if added[1:]:
        return visit.go_to("/owner/documents", f"{len(added)} files are saved.")
    return visit.go_to(f"/owner/documents/{added[0]}", "The file is saved.")


@router.get("/documents/{number}")
def document(visit: Here, number: int, skip: Skip = 0) -> Response:
    shelf, listed = visit.library.shelf, _listed(visit, number)
    before, changes = visit.library.comparison(listed) or (None, [])
    return visit.page(
        "document.html.j2",
        shelf=shelf,
        document=listed,
        before=before,
        kinds=Counter(each.kind for each in changes),
        changes=changes[skip : skip + _CHANGES],
        later=skip + _CHANGES if changes[skip + _CHANGES :] else None,
        comparing=visit.library.is_comparing(listed),
        limit=UPLOAD_BYTES,
    )


@router.post("/documents/{number}")
def save(
    visit: Here,
    number: int,
    settings: Settings,
    replaces: Replaces = None,
    shown: Annotated[str | None, Form()] = None,
) -> Response:
    """`shown` is the readers that the form was opened with. They may have been inherited since."""
    if shown is not None and names_in(shown) == settings["readers"]:
        del settings["readers"]
    with visit.library.changing() as catalogue:
        catalogue.change(_listed(visit, number).id, settings | {"replaces": replaces})
    return visit.go_to(f"/owner/documents/{number}", "The settings are saved, and apply now.")


@router.post("/documents/{number}/{action}")
def change_state(
    visit: Here, number: int, action: Literal["retire", "restore", "delete"]
) -> Response:
    listed = _listed(visit, number)
    if action == "delete":
        with visit.library.changing() as catalogue:
            catalogue.delete(listed)
        return visit.go_to("/owner/documents", "The file is deleted.")
    with visit.library.changing() as catalogue:
        catalogue.change(listed.id, {"retired": action == "retire"})
    done = "No answer uses it from now on." if action == "retire" else "It is in use again."
    return visit.go_to(f"/owner/documents/{number}", done)
