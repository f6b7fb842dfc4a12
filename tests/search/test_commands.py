import json

import pytest

from sqa_prompts.cli.documents import describe_unread
from sqa_prompts.documents import Unread
from tests.experiments.stage import sqa


def search(index, *arguments):
    return sqa("search", *arguments, "--index", index.path, "--reranker", "none")


def test_indexing_says_what_it_did(embedded, rules, tmp_path):
    (rules / "plan.dwg").write_bytes(b"\xff\xd8")
    status, out, err = sqa("index", rules, "--out", tmp_path / "ix")
    assert status == 0 and "4 documents" in out and "4 read, 0 unchanged" in out
    assert "not read: plan.dwg: .dwg files are not read" in err
    (rules / "canteen.md").unlink()
    facts = json.loads(sqa("index", rules, "--out", tmp_path / "ix", "--json").out)
    assert (facts["read"], facts["forgotten"]) == ([], ["canteen.md"])
    assert facts["unread"][0]["document"] == "plan.dwg"


def test_json_is_a_line_a_passage_and_unread_files_are_named_beside_it(build, rules):
    (rules / "empty.txt").touch()
    status, out, err = search(build(), "HX-4410", "-k", 2, "--json")
    first, _ = map(json.loads, out.splitlines())
    assert status == 0 and "HX-4410" in first["text"] and 0 < first["score"] <= 1
    assert (first["document"], first["section"], first["page"]) == ("lifting.md", "2.3", None)
    assert "empty.txt" in err


def test_a_terminal_obeys_nothing_in_a_document(build, rules):
    (rules / "\x1b[2J.md").write_text("1.1 [red]Flares[/red] shall be \u202e kept dry.")
    out = search(build(), "flares kept dry", "-k", 1).out
    assert "[red]Flares[/red]" in out and r"\x1b[2J.md" in out and not {"\x1b", "\u202e"} & set(out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((" ",), "the question is empty"),
        (("why " * 1000,), "limit of 2,000 characters"),
        (("x", "--document", "lifts.md"), "no document 'lifts.md'; it has: lifting.md"),
    ],
)
def test_a_bad_search_is_one_message(index, arguments, message):
    status, out, err = search(index, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1) and message in err


def test_bad_paths_are_one_message_and_the_index_is_kept(index, rules, tmp_path):
    (tmp_path / "empty.txt").touch()
    for arguments, message in [
        (("search", "x", "--index", rules), "holds no index"),
        (("index", tmp_path / "typo", "--out", index.path), "no such file"),
        (("index", rules, "--out", rules / "canteen.md"), "needs a folder"),
        (("index", tmp_path / "empty.txt", "--out", tmp_path / "b"), "none of the files"),
    ]:
        status, _, err = sqa(*arguments)
        assert status == 2 and message in err
    assert "HX-4410" in search(index, "HX-4410").out


def test_documents_are_searched_with_no_index_of_ones_own(embedded, rules, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    paths = (rules / "canteen.md", rules / "lifting.md")
    out = sqa("search", "--docs", *paths, "HX-4410", "-k", 1, "--reranker", "none", "--json").out
    assert json.loads(out)["document"] == "lifting.md"
    for sources in [(), ("--docs", rules, "--index", rules)]:
        assert "either --docs or --index" in sqa("search", "HX-4410", *sources).err
    assert "give a QUESTION" in sqa("search", "--docs", *paths).err


def test_pages_that_were_not_read_are_listed_in_runs():
    unread = [Unread("a.pdf", page, "broken") for page in (2, 3, 4, 7, 8)]
    unread.append(Unread("b.html", None, "a frame"))
    assert describe_unread(unread) == ["a.pdf, pages 2-4, 7, 8: broken", "b.html: a frame"]
