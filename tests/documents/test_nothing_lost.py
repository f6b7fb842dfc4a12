"""Content that looks like noise or markup, and must come through with its meaning."""

import json
import os

import pytest

from sqa_prompts.documents import find_documents, read_document, read_documents, read_statements
from tests.documents.places import passage_of, span_of, text_of


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("10<sup>5</sup>", "10⁵"),
        ("10<sup>−</sup><sup><i>12</i></sup>", "10⁻¹²"),
        ("10.<sup>3</sup>", "10.³"),
        ("10<sup>2.5</sup>", "10^2.5"),
        ("2<sup>k</sup>", "2^k"),
        ("the 4<sup>th</sup>", "the 4th"),
    ],
)
@pytest.mark.parametrize("suffix", ["html", "md", "xml"])
def test_a_superscript_does_not_change_a_number(read, suffix, source, shown):
    document = read(suffix, f"<div><p>Counts shall stay below {source} here.</p></div>")
    assert text_of(document) == f"Counts shall stay below {shown} here."


@pytest.mark.parametrize(
    "source", ['<p>{}<span style="vertical-align: super">5</span>', "<pre>{}<sup>5</sup></pre>"]
)
def test_a_superscript_by_style_or_in_pre(read, source):
    assert text_of(read("html", source.format("It shall be 10"))) == "It shall be 10⁵"


@pytest.mark.parametrize("lead_in", ["Nuts shall be tightened to:", "Torque in Nm."])
def test_values_after_dot_leaders_are_kept(read, lead_in):
    text = text_of(read("txt", f"{lead_in}\n\nWheel nuts ...... 120\n\nHub nuts ...... 300\n"))
    assert "Wheel nuts ...... 120" in text
    assert "Hub nuts ...... 300" in text


def test_contents_with_no_title_are_left_out(read):
    body = "## 1 Scope\n\nThis covers hoses.\n\n## 2 Hose care\n\nHoses shall be coiled."
    document = read("md", f"1 Scope ...... 2\n\n2 Hose care ...... 3\n\n{body}")
    assert text_of(document) == "This covers hoses.\n\nHoses shall be coiled."


@pytest.mark.parametrize("item", ["- {}", "{} ...... 4", "{} 4", "{}"])
def test_the_contents_of_a_box_are_kept(read, item):
    goods = "\n\n".join(map(item.format, ["Red flares", "Sea anchor"]))
    document = read("md", f"# Rafts\n\n## Contents\n\n{goods}\n\n## Care\n\nRafts shall be dry.")
    assert "Red flares" in text_of(document)
    assert passage_of(document, "Sea anchor").headings == ("Rafts", "Contents")


def test_values_soon_after_the_contents_are_kept(read):
    source = "Contents\n\nTorque ..... 1\n\nTorque\n\nHub nuts ..... 300\n\nNuts shall be dry."
    text = text_of(read("txt", source))
    assert ("Hub nuts ..... 300" in text, "..... 1" in text) == (True, False)


def test_rules_under_references_are_kept_and_citations_are_not(read):
    document = read(
        "md",
        """\
        # Tenants
        ## References
        Agents are required to ask for:

        - a bank's letter

        Ringing an employer is prohibited.

        The office has a form for this.
        # Sources
        ## References
        ISO 9001, Quality management.

        A. Writer, "Why smoking is prohibited", May 2001.
        """,
    )
    assert all(words in text_of(document) for words in ("Agents", "bank", "Ringing", "a form"))
    assert not any(words in text_of(document) for words in ("ISO", "Writer"))


def test_no_row_of_a_table_of_rules_is_lost(read):
    rows = ["Deck", "Fore", "Crew shall wear boots.", "Running is prohibited"]
    rows += ["Crew shall hold the rail.", "No bare feet"]
    document = read("md", "|Rule|Area|\n|-|-|\n" + "".join(f"|{row}||\n" for row in rows))
    assert passage_of(document, "boots").headings == ("Deck", "Fore", "Rule")
    assert all(row in text_of(document) for row in rows[2:])


def test_short_cells_beside_a_rule_keep_their_columns(read):
    table = "|Rule|Depth (m)|Gas|\n|-|-|-|\n|Divers shall stop on the way up.|4.5|Air|"
    assert text_of(read("md", table)).split("\n\n")[1:] == ["Depth (m): 4.5", "Gas: Air"]


@pytest.mark.parametrize(
    "words",
    ["<duty officer>", "<title>", "<script>", "<address>", "<a name>", "<s>", "<b or >c", "2*3*4"],
)
@pytest.mark.parametrize("line", ["Write {} here.", "{} goes first.", "Type `{}` here."])
def test_placeholders_in_markdown_are_text(read, line, words):
    text = text_of(read("md", f"{line.format(words)}\n\nLogs shall be kept."))
    assert text == f"{line.format(words).replace('`', '')}\n\nLogs shall be kept."


def test_html_in_markdown_is_still_markup(read):
    source = '<a name="x"></a>Logs <b>shall</b> be<br>kept <img src="a">at <http://a.example>.'
    hidden = "<span hidden>HIDDEN</span>\n\n<script>HIDDEN</script>"
    assert text_of(read("md", source + hidden)) == "Logs shall be kept at http://a.example."


@pytest.mark.parametrize(
    ("heading", "forces"),
    [
        ("Guests must sign the book", [("obligation",)]),
        ("Fishing is prohibited", [("prohibition",)]),
        ("Gjester skal bære hjelm", [("obligation",)]),
        ("Who must sign the book", []),
        ("Records that must be kept", []),
        ("Must guests sign the book?", []),
        ("Prohibited goods on board", []),
        ("Required safety equipment", []),
        ("Permitted uses of data", []),
    ],
)
def test_a_rule_written_as_a_heading(read, heading, forces):
    document = read("md", f"# Quay\n\n## 4.2 {heading}\n\nThe desk is at the gate.")
    stated = [statement for statement in read_statements([document.path]) if statement.forces]
    assert [(s.section, s.forces) for s in stated] == [("4.2", force) for force in forces]
    assert passage_of(document, "desk").headings[-1] == f"4.2 {heading}"
    assert span_of(document, "desk").section == "4.2"


def test_a_heading_that_is_a_lead_in(read):
    document = read("md", "# Quay\n\n## Guests shall:\n\n- sign in\n- wear a badge")
    assert [s.forces for s in read_statements([document.path])] == [("obligation",)] * 3


def test_names_that_are_not_utf_8(tmp_path):
    try:
        for name in (b"l\xf8ft.txt", b"l\xe5ft.txt", b"l\\xe5ft.txt", b"odd.\xf8"):
            (tmp_path / os.fsdecode(name)).write_text("Loads shall be slung by a rigger.")
    except OSError:
        pytest.skip("this file system takes only UTF-8 names")
    found = find_documents(tmp_path)
    assert len(found) == 4
    document = read_document(found["l\\xf8ft.txt"])
    assert (document.name, document.title) == ("l\\xf8ft.txt", "l\\xf8ft")
    reasons = [getattr(each, "reason", "") for each in read_documents(tmp_path)]
    assert b"files are not read" in json.dumps([*found, *reasons], ensure_ascii=False).encode()


@pytest.mark.parametrize("end", ["", "\n"])
def test_a_fence_that_is_never_closed_hides_no_rules(read, end):
    source = f"EXAMPLE\n\n```sh\nlock --all\n\n## 2 Gates\n\n{'Gates shall be shut. ' * 12}{end}"
    assert passage_of(read("md", source), "Gates shall be shut").section == "2"


def test_a_picture_inside_markdown_is_not_a_long_sentence(read):
    source = f"Gates shall be shut.\n\n![](data:image/png;base64,{'AAAA' * 50_000})"
    assert text_of(read("md", source)) == "Gates shall be shut."
