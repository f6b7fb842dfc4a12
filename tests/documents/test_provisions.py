import json
import os
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from rcd_io.errors import InputError
from sqa_prompts import read_statements
from sqa_prompts.cli import app


def run(*arguments):
    return (
        CliRunner().invoke(app, ["provisions", *map(str, arguments)], catch_exceptions=False).stdout
    )


def lines(*arguments):
    return [json.loads(line) for line in run(*arguments, "--json").splitlines()]


def test_a_sentence():
    (line,) = lines("--text", "Gates shall be shut and should be locked.")
    assert line["forces"] == ["obligation", "recommendation"]
    assert [line[key] for key in ("id", "document", "section", "page")] == [None] * 4


def test_rows_keep_their_ids_with_or_without_a_force(tmp_path):
    rows = [
        {"id": 7, "text": "The gate is green."},
        {"id": "list", "text": "The guard shall:\na) shut the gate;\nb) log the time."},
        {"id": "two", "text": "Gates may be shut. Dogs must not run loose."},
        {"id": "dash", "text": "—"},
    ]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    assert [(line["id"], line["forces"]) for line in lines(path)] == [
        (7, []),
        ("list", ["obligation"]),
        ("two", ["permission"]),
        ("two", ["prohibition"]),
        ("dash", []),
    ]


def test_a_row_without_text_is_named(tmp_path):
    (path := tmp_path / "rows.csv").write_text("id,text\n1,Gates shall be shut.\n2,\n")
    with pytest.raises(InputError, match="line 3: the row has no 'text'"):
        run(path)


def test_a_documents_meanings_clauses_and_notes(tmp_path):
    items = "".join(
        f"({n}) gate {n} {'that is old and heavy ' * 6}is oiled;\n\n" for n in range(1, 15)
    )
    (path := tmp_path / "yard.md").write_text(
        '## Rule 1 Words\n\n"Will" denotes a requirement.\n\n## Rule 2 Gates\n\n'
        f"The guard will see that:\n\n{items}NOTE Oil may drip on the path.\n"
    )
    found = [line for line in lines(path) if line["forces"]]
    assert [line["section"] for line in found[:-1]] == [
        "Rule 2",
        *(f"Rule 2({n})" for n in range(1, 15)),
    ]
    assert {(*line["forces"], line["document"]) for line in found[:-1]} == {
        ("obligation", "yard.md")
    }
    assert [line["informative"] for line in found[-2:]] == [False, True]


def test_a_companys_words(tmp_path):
    (path := tmp_path / "words.yaml").write_text("en:\n  meanings: {should: obligation}\n")
    assert lines("--text", "Gates should be shut.", "--words", path)[0]["forces"] == ["obligation"]


def test_the_terminal_view_is_safe_to_print():
    assert run("--text", "4.2 Gates shall be \x1b[2Jshut.") == (
        "4.2  obligation (shall)\n    Gates shall be \\x1b[2Jshut.\n"
    )


def test_skipped_files_are_named_and_torch_stays_out(tmp_path):
    (tmp_path / "good.txt").write_text("Gates shall be shut.")
    (tmp_path / "bad.pdf").write_text("not one")
    script = "import sys; sys.modules['torch'] = None; from sqa_prompts.cli import main; main()"

    def sqa(path):
        command = [sys.executable, "-c", script, "provisions", path, "--json"]
        return subprocess.run(command, capture_output=True, text=True)

    done = sqa(tmp_path)
    assert (done.returncode, json.loads(done.stdout)["document"]) == (0, "good.txt")
    assert done.stderr == "sqa: skipped bad.pdf: broken, or not a PDF\n"
    failed = sqa(tmp_path / "bad.pdf")
    assert (failed.returncode, failed.stderr) == (2, "sqa: error: bad.pdf: broken, or not a PDF\n")


def test_a_bare_section_number_does_not_hide_a_prohibition(tmp_path):
    (path := tmp_path / "act.xml").write_text(
        "<Act><Section><Label>67</Label><Text>No owner shall burn waste.</Text></Section></Act>"
    )
    (line,) = lines(path)
    assert (line["section"], line["forces"]) == ("67", ["prohibition"])


def test_text_typed_under_an_ascii_locale():
    (line,) = lines("--text", "Døren må låses.".encode().decode("ascii", "surrogateescape"))
    assert (line["text"], line["forces"]) == ("Døren må låses.", ["obligation"])
    with pytest.raises(InputError, match="not UTF-8"):
        run("--text", "Døren".encode("latin-1").decode("ascii", "surrogateescape"))


@pytest.mark.parametrize(
    ("piped", "place"),
    [
        ("Rules\n\n1.1 Gates, doors and lids shall be shut.\n", (None, "1.1")),
        ('{"id": 7, "text": "Gates shall be shut."}', (7, None)),
        ("ID;Text\n7;Gates shall be shut.", ("7", None)),
    ],
)
def test_a_pipe_holds_a_document_or_rows(piped, place):
    reader, writer = os.pipe()
    os.write(writer, piped.encode())
    os.close(writer)
    with os.fdopen(reader):
        *_, last = read_statements([f"/dev/fd/{reader}"])
    assert (last.forces, (last.id, last.section)) == (("obligation",), place)
