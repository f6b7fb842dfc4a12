import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rcd_io.errors import InputError
from sqa_prompts.search import build_index, open_index
from sqa_prompts.search.storage import read_index


def alter(folder, statement):
    with closing(sqlite3.connect(folder / "index.sqlite")) as database, database:
        database.execute(statement)


def test_an_index_of_version_1_is_still_read(embedded, tmp_path):
    frozen = shutil.copytree(Path(__file__).with_name("frozen_index"), tmp_path / "frozen")
    index = open_index(frozen, reranker=False)
    hit = index.search("cooked rice")[0]
    assert (hit.document, hit.section) == ("canteen.md", "1.2")
    assert index.evidence("section 1.2").governing.force == "recommendation"
    assert [unread.document for unread in index.unread] == ["empty.txt"]


def test_an_older_readers_index_says_so_until_it_is_renewed(embedded, tmp_path, caplog):
    frozen = shutil.copytree(Path(__file__).with_name("frozen_misread"), tmp_path / "frozen")
    old = open_index(frozen, reranker=False)
    assert old.outdated and "older release" in caplog.text and "sqa index" in caplog.text
    assert "every twelve six months" in old.search("ladders")[0].text
    before = set(read_index(frozen)[2].values())

    caplog.clear()
    new = build_index(frozen / "ladders.html", frozen, progress=False, reranker=False)
    assert (new.outdated, caplog.text, new.changes.read) == (False, "", ("ladders.html",))
    assert "every six months" in new.search("ladders")[0].text
    stored = (frozen / "index.sqlite").read_bytes()
    gone = before - set(read_index(frozen)[2].values())
    assert gone and b"twelve" not in stored and not any(vector in stored for vector in gone)


def test_a_page_is_read_again_when_its_style_sheet_changes(build, tmp_path):
    (page := tmp_path / "site" / "ladders.html").parent.mkdir()
    page.write_text('<link rel=stylesheet href="a.css"><p>Ladders shall <i>not</i> be painted.')
    for sheet, text in (("", "shall not be"), ("i {text-decoration: line-through}", "shall be")):
        page.with_name("a.css").write_text(sheet)
        assert text in build(page).search("ladders")[0].text


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("PRAGMA user_version = 2", "format version 2"),
        ("PRAGMA application_id = 7", "another program's"),
        ("UPDATE entries SET entry = '[1'", "damaged"),
        ("UPDATE entries SET entry = '{}'", "damaged"),
        ("DELETE FROM entries", "damaged"),
        ("DELETE FROM vectors", "damaged"),
        ("UPDATE vectors SET vector = x'00' WHERE rowid = 3", "damaged"),
    ],
)
def test_an_altered_index_is_refused(index, statement, message):
    alter(index.path, statement)
    with pytest.raises(InputError, match=message):
        open_index(index.path)


@pytest.mark.parametrize("spoil", [lambda whole: whole[:9000], lambda whole: b"text " * 50])
def test_a_broken_file_is_refused_and_left_alone(build, spoil):
    file = build().path / "index.sqlite"
    file.write_bytes(spoilt := spoil(file.read_bytes()))
    for use in (build, lambda: open_index(file.parent)):
        with pytest.raises(InputError, match="damaged"):
            use()
    assert file.read_bytes() == spoilt
