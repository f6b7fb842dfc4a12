"""What the owner does with documents, and files that change on disk."""

import random
from dataclasses import replace
from datetime import date, timedelta

from sqa_prompts import Lexicon, read_document
from sqa_prompts.search import editions
from sqa_prompts.search.changes import compare_editions
from tests.conftest import ROOT
from tests.serve.conftest import BONUS, RULES, VISITORS, text_of, until

LADDERS = "Must ladders be inspected?"


def upload(owner, name, content, **data):
    page = owner.post("/owner/uploads", files={"files": (name, content)}, data=data)
    assert page.status_code == 200, text_of(page)


def test_an_upload_is_used_replaced_retired_and_deleted(site):
    owner = site.person()
    upload(owner, "ladders.md", b"Ladders should be inspected monthly.")
    first = site.document("ladders.md")
    assert first.title == "ladders" and "Recommended" in owner.ask("When are ladders inspected?")
    old_turn = owner.turn

    upload(owner, "new.txt", b"Ladders shall be inspected weekly.", replaces=first.id, edition="B")
    page = site.page_of("new.txt")
    changes = until(lambda: "Force changed" in (text := owner.read(page)) and text)
    assert "Before Recommended Ladders should be inspected monthly. Now Required" in changes
    card = owner.ask(LADDERS)
    assert "weekly" in card and "new B" in card and "monthly" not in card
    assert "source has changed" in owner.card(old_turn)
    assert "monthly" in owner.read(f"/source/{old_turn}/0")

    assert owner.post(f"{page}/delete").status_code == 400
    owner.do(f"{page}/retire")
    new_turn = owner.turn
    assert owner.ask(LADDERS).startswith("Not found")
    owner.do(f"{page}/delete")
    assert owner.get(f"/source/{new_turn}/0").status_code == 410
    assert owner.ask(LADDERS).startswith("Not found")
    owner.do(f"/owner/documents/{first.id}/restore")
    assert "monthly" in owner.ask("When are ladders inspected?")


def test_a_replacement_waits_for_its_date_and_must_be_readable(site, monkeypatch):
    owner, old = site.person(), site.document("pay.md")
    upload(owner, "broken.pdf", b"%PDF-1.4 nothing", replaces=old.id)
    assert "could not be read" in owner.read(site.page_of("broken.pdf"))
    tomorrow = date.today() + timedelta(1)
    text = (RULES / "pay.md").read_text().replace("12 percent", "9 percent")
    upload(owner, "pay.md", text, replaces=old.id, effective=tomorrow.isoformat())
    site.document("pay (2).md")
    card = owner.ask(BONUS)
    assert "12 percent" in card and "9 percent" not in card and "broken.pdf" in card
    monkeypatch.setattr(editions, "today", lambda: tomorrow)
    card = owner.ask(BONUS)
    assert "9 percent" in card and "12 percent" not in card


def test_a_document_cannot_replace_its_own_successor(site):
    owner, old = site.person(), site.document("handbook-2024.md")
    owner.do(site.page_of("pay.md"), replaces=old.id)
    page = owner.post(site.page_of(old.name), data={"replaces": site.document("pay.md").id})
    assert page.status_code == 400 and "cannot replace itself" in page.text


def test_retiring_an_edition_does_not_bring_back_the_one_before(site):
    owner = site.person()
    owner.do(f"{site.page_of('handbook-2025.md')}/retire")
    assert owner.ask(VISITORS).startswith("Not found")
    owner.do(f"{site.page_of('handbook-2025.md')}/restore")
    assert owner.ask(VISITORS).startswith("Yes")


def test_files_on_disk_are_picked_up_changed_moved_and_removed(site, docs):
    owner, file = site.person(), docs / "ladders.md"
    site.write(file, "# Ladders\n\nLadders shall be inspected monthly.")
    assert "monthly" in owner.ask(LADDERS)
    page = site.page_of(file.name)
    owner.do(page, edition="First")
    site.write(file, "# Ladders\n\nLadders shall be inspected weekly.")
    assert "weekly" in owner.ask(LADDERS)
    assert "monthly" in until(lambda: "What changed" in (text := owner.read(page)) and text)
    file = file.rename(docs / "steps.md")
    assert site.page_of(file.name) == page and "Ladders First" in owner.ask(LADDERS)
    file.unlink()
    until(lambda: "Removed from the folder" in owner.read(page))
    assert owner.ask(LADDERS).startswith("Not found")


def test_editions_in_one_folder_are_compared_with_force_first(site):
    owner, page = site.person(), site.page_of("handbook-2025.md")
    text = until(lambda: "What changed" in (text := owner.read(page)) and text)
    assert text.index("Visitors shall") < text.index("20 days") < text.index("air miles")
    assert "Gloves" not in text
    listing = owner.read("/owner/documents")
    assert "1 rule changed force" in listing and "Superseded" in listing


def test_an_uploads_name_cannot_leave_the_data_folder(site, tmp_path):
    upload(site.person(), "../../outside.md", b"Doors shall be shut.")
    assert site.document("outside.md").text and not [*tmp_path.rglob("outside.md")]


def test_exactly_the_edited_sentences_are_reported(tmp_path):
    lines = (ROOT / "sqa_prompts/datasets/rulebook.md").read_text().splitlines()
    plain = [n for n, line in enumerate(lines) if line.count(" shall be ") == 1 and ":" not in line]
    edited = random.Random(0).sample(plain, 6)
    old = read_document(ROOT / "sqa_prompts/datasets/rulebook.md")
    for number in edited:
        lines[number] = lines[number].replace(" shall be ", " should be ")
    (tmp_path / "new.md").write_text("\n".join(lines))
    new, lexicon = read_document(tmp_path / "new.md"), Lexicon.load()
    changes = compare_editions(old, new, lexicon)
    assert [each.kind for each in changes] == ["force"] * 6
    assert all(c.old.text.replace(" shall be ", " should be ") == c.new.text for c in changes)
    assert compare_editions(old, replace(old, passages=old.passages[::-1]), lexicon) == []


CLAIMS = "When must expense claims be filed?"


def next_edition():
    text = (RULES / "handbook-2025.md").read_text()
    return text.replace("2025 Edition", "2026 Edition").replace("20 days", "10 days")


def test_an_old_edition_never_comes_back_by_accident(starting, docs):
    file = docs / "handbook-2026.md"
    file.write_text(next_edition())
    with starting() as site:
        owner = site.person()
        assert "10 days" in owner.ask(CLAIMS)
        site.write(file, "")
        assert "days" not in owner.ask(CLAIMS).replace("two days", "")
        site.write(file, next_edition().replace("Gloves shall", "Gloves should"))
        page = site.page_of(file.name)
        assert "Force changed: 1" in until(lambda: "What changed" in (t := owner.read(page)) and t)
        owner.do(f"{page}/retire")
        assert owner.ask(VISITORS).startswith("Not found")
    file.unlink()
    with starting() as site:
        assert site.person().ask(VISITORS).startswith("Not found")


def test_deleting_a_middle_edition_keeps_the_first_replaced(site):
    owner, replaces = site.person(), ""
    for name in ("monthly", "weekly", "daily"):
        upload(owner, f"{name}.txt", f"Ladders shall be inspected {name}.", replaces=replaces)
        replaces = site.document(f"{name}.txt").id
    page = site.page_of("weekly.txt")
    owner.do(f"{page}/retire"), owner.do(f"{page}/delete")
    assert "daily" in (card := owner.ask(LADDERS)) and "monthly" not in card


def test_the_owners_date_outranks_the_files(site, docs):
    text = next_edition().replace("2026 Edition", "2026 Edition\n\nEffective from 1 March 2090.")
    site.write(docs / "handbook-2026.md", text)
    owner, page = site.person(), site.page_of("handbook-2026.md")
    assert "20 days" in owner.ask(CLAIMS) and "From 1 Mar 2090" in owner.read(page)
    until(lambda: "since handbook-2025.md" in owner.read(page))
    assert "What changed" not in owner.read(site.page_of("handbook-2024.md"))
    owner.do(page, effective="2026-01-01")
    assert "10 days" in owner.ask(CLAIMS).partition("older edition")[0]


def test_a_file_that_keeps_changing_holds_up_no_other(site, docs):
    (docs / "ladders.md").write_text("Ladders shall be inspected.")
    with (docs / "growing.txt").open("a", buffering=1) as growing:
        documents = lambda: site.site.library.shelf.documents.values()  # noqa: E731
        until(
            lambda: (
                growing.write("x\n") and any(d.text and "ladders" in d.name for d in documents())
            )
        )
