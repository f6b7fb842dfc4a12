"""Indexing again, being killed, and two processes at once."""

import os
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from rcd_io.errors import InputError
from sqa_prompts.search import build_index, cached_index, open_index, storage

INDEXER = """
import os, signal, sys, time
from sqa_prompts.search import build_index, models
from tests.search import spelling

def embed(name, texts):
    if any(sys.argv[3] in text for text in texts):
        os.kill(os.getpid(), signal.SIGKILL)
    print(len(texts), flush=True)
    time.sleep(0.05)
    return spelling.embed(name, texts)

models.embed = embed
build_index(sys.argv[1], sys.argv[2], progress=False)
"""


def indexer(rules, out, fatal_word="none of the texts"):
    command = [sys.executable, "-c", INDEXER, rules, out, fatal_word]
    return subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE)


def edit(path, old, new):
    """Leaves the file's time as it was, as unpacking an archive does."""
    before = path.stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_only_what_changed_is_read_and_embedded(build, rules, embedded, monkeypatch):
    build()
    embedded.clear()
    read, real = [], storage.read_document
    monkeypatch.setattr(
        storage, "read_document", lambda path, name: read.append(name) or real(path, name=name)
    )
    assert (build().changes.read, read, embedded) == ((), [], [])
    edit(rules / "canteen.md", "24 hours", "12 hours")
    index = build()
    assert read == ["canteen.md"] == list(index.changes.read)
    assert embedded == ["Cooked rice should be thrown away after 12 hours."]
    assert "12 hours" in index.search("cooked rice")[0].text


def test_a_removed_document_leaves_no_trace(build, rules):
    earlier = build()
    assert b"packet of bleach" in (earlier.path / "index.sqlite").read_bytes()
    (rules / "canteen.md").unlink()
    index = build()
    assert index.changes.forgotten == ("canteen.md",) and "canteen.md" not in index.documents
    assert b"packet of bleach" not in (index.path / "index.sqlite").read_bytes()
    assert earlier.search("cooked rice")[0].document == "canteen.md"


def test_an_unreadable_file_is_named_remembered_and_tried_when_it_changes(build, rules):
    (rules / "scan.pdf").write_bytes(b"%PDF-1.4 and no more")
    assert [unread.document for unread in build().unread] == ["scan.pdf"]
    index = build()
    assert index.changes.read == () and "scan.pdf" not in index.documents
    assert open_index(index.path).unread == index.unread != ()
    with pytest.raises(InputError, match=r"scan\.pdf could not be read"):
        index.search("slings", within=["scan.pdf"])
    (rules / "scan.pdf").write_bytes(b"%PDF-1.5 nor this")
    assert build().changes.read == ("scan.pdf",)


def test_with_nothing_readable_nothing_is_found(build, tmp_path):
    (tmp_path / "empty.txt").touch()
    index = build(tmp_path / "empty.txt")
    assert (index.documents, index.search("x"), index.evidence("x").found) == ((), [], False)
    assert len(index.unread) == 1


def test_an_index_among_the_documents_is_not_one_of_them(embedded, rules):
    build_index(rules, rules / "ix", progress=False)
    assert build_index(rules, rules / "ix", progress=False).unread == ()


def test_another_embedder_replaces_every_vector_and_is_then_kept(build, rules, embedded):
    path, first = build().path, set(embedded)
    embedded.clear()
    build_index(rules, path, embedder="another", progress=False)
    assert set(embedded) == first
    assert build().changes.read == ()


def test_a_killed_run_harms_nothing_and_loses_nothing(build, rules, embedded, tmp_path):
    assert indexer(rules, tmp_path / "ix", "sling").wait() == -signal.SIGKILL
    with pytest.raises(InputError, match="unfinished"):
        open_index(tmp_path / "ix")
    before = build().search("cooked rice")
    assert not any("Cooks" in text for text in embedded)

    edit(rules / "canteen.md", "24 hours", "12 hours")
    edit(rules / "lifting.md", "6 months", "9 months")
    assert indexer(rules, tmp_path / "ix", "9 months").wait() == -signal.SIGKILL
    assert open_index(tmp_path / "ix", reranker=False).search("cooked rice") == before
    embedded.clear()
    assert build().changes.read == ("canteen.md", "lifting.md")
    assert len(embedded) == 1 and "9 months" in embedded[0]


def test_two_processes_at_once_do_the_work_once(index, embedded, rules, tmp_path):
    both = [indexer(rules, tmp_path / "raced") for _ in range(2)]
    counts = [sum(map(int, process.communicate()[0].split())) for process in both]
    assert [process.returncode for process in both] == [0, 0]
    assert sorted(counts) == [0, len(embedded)]
    assert open_index(tmp_path / "raced", reranker=False).search("horn") == index.search("horn")


def test_any_history_of_changes_ends_as_a_fresh_index_would(build, rules, tmp_path):
    chance = random.Random(0)
    for step in range(6):
        file = chance.choice(sorted(rules.iterdir()))
        match step % 4:
            case 0:
                (rules / f"copy{step}.md").write_text(file.read_text())
            case 1:
                file.write_text(f"{file.read_text()}\nGate {step} shall be locked.\n")
            case 2:
                file.rename(rules / f"renamed{step}.md")
            case 3:
                file.unlink()
        fresh = build_index(rules, tmp_path / f"fresh{step}", progress=False, reranker=False)
        assert build().search("locked gate", k=20) == fresh.search("locked gate", k=20)


def test_the_cache_is_private_and_up_to_date(embedded, rules, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    first = cached_index([rules], progress=False)
    assert first.path.parent.stat().st_mode & 0o077 == 0
    (rules / "canteen.md").unlink()
    monkeypatch.chdir(rules)
    again = cached_index(".", progress=False)
    assert (again.path, again.changes.forgotten) == (first.path, ("canteen.md",))


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_name_that_is_not_utf_8(build, rules):
    (rules / os.fsdecode(b"kj\xf8l.md")).write_text("1.1 Keels shall be scraped.")
    assert build().search("keels scraped")[0].document == r"kj\xf8l.md"
