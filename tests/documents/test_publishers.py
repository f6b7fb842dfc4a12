"""Layouts that legislatures, associations and employers use, in any format."""

import io

import docx
import pytest

from sqa_prompts.documents import read_statements
from tests.documents.places import assert_sections, passage_of, span_of, text_of


def test_articles_that_hold_sections(read):
    source = "".join(
        f"ARTICLE {article} {title}\n\nSection 1. Place\n\n{title} shall meet in the hall.\n\n"
        f"Section 2. Notice\n\n{title} shall get a week's notice.\n\n"
        for article, title in (("I", "Members"), ("II", "Trustees"))
    )
    document = read("txt", source)
    wanted = {
        "Members shall meet": "Article I, Section 1",
        "Trustees shall get": "Article II, Section 2",
    }
    assert_sections(document, wanted)
    assert "ARTICLE" not in text_of(document)


def test_a_cited_clause_at_the_start_of_a_line(read):
    document = read(
        "txt",
        """
        § 4 Lager

        (1) Fässer sind stehend zu lagern und gegen das Umfallen zu sichern;
        § 9 Abs. 2 des Wassergesetzes gilt entsprechend.

        § 12 Absatz 1 Satz 2 ist anzuwenden.

        (2) Das Lager muss belüftet sein.
        """,
    )
    assert_sections(
        document, {"Wasser": "§ 4 Abs. 1", "anzuwenden": "§ 4 Abs. 1", "belüftet": "§ 4 Abs. 2"}
    )


def test_recitals_inform_and_notes_of_origin_are_left_out(read):
    document = read(
        "md",
        """
        Whereas:

        (1) Keepers should be free to choose their locks.

        # Article 1 Gates

        The keeper shall lock the gate.

        Compare: 1990 No 12 s 4

        Section 1: replaced, on 3 May 2020, by section 2 of the Gates Act.

        <\\<deleted>>

        # Article 2 Guidance

        The council shall advise keepers.
        """,
    )
    assert [(p.text[-12:], p.informative) for p in document.passages] == [
        ("their locks.", True),
        ("ck the gate.", False),
        ("ise keepers.", False),
    ]


def test_a_title_in_brackets_stays_with_its_paragraph(read):
    text = "Porten skal være låst når " + "ingen har vakt og " * 25 + "det er mørkt."
    document = read("html", f"<h2>§ 2. Porter</h2><p>(1) (Låsing)</p><p>{text}</p>")
    assert [p.text for p in document.passages] == [f"(1) (Låsing)\n\n{text}"]


def test_a_whole_rule_needs_no_lead_in(read):
    source = "Drivers shall be paid.\n\n(A) Night drivers shall get these rates:\n\nTen an hour.\n"
    document = read("txt", source + "\n(B) Day drivers shall get eight an hour at the least.\n")
    assert passage_of(document, "Day drivers").text.startswith("(B)")


def test_footnotes_and_underlines_in_plain_text(read):
    document = read(
        "txt",
        """
        Yard Rules
        **********

        Gates
        =====

        Gates shall be shut. [1] Keys shall be handed in.

        [1] A chain may do for a week.

            So may a rope.

        [2] Lamps shall be lit at dusk.
        """,
    )
    assert passage_of(document, "Keys").headings == ("Yard Rules", "Gates")
    informative = [span_of(document, w).informative for w in ("Keys", "chain", "rope", "Lamps")]
    assert (document.title, informative) == ("Yard Rules", [False, True, True, False])


def test_a_table_typed_with_tabs(read):
    source = docx.Document()
    source.add_paragraph("Leave shall accrue as follows:")
    source.add_paragraph().add_run("Years\t\tDays of leave").bold = True
    for line in ("1 to 5\t20 days", "6 or more\t25 days", "(a)\tAsk early.", "(b)\tAsk twice."):
        source.add_paragraph(line)
    source.save(saved := io.BytesIO())
    text = text_of(read("docx", saved.getvalue()))
    assert "follows:\nYears | Days of leave\n1 to 5 | 20 days\n6 or more | 25 days" in text
    assert "(a) Ask early." in text


def test_numbers_that_begin_with_letters(read):
    source = (
        "C3.1 Wheels shall be round.\n\nC3.2 Tyres shall be black.\n\nEV.4.1 Cells shall be dry."
    )
    assert_sections(read("txt", source), {"round": "C3.1", "black": "C3.2", "dry": "EV.4.1"})


@pytest.mark.parametrize(
    ("header", "numbers", "cited"),
    [
        ("Control", "4.1 4.2 4.3", "4.2"),
        ("Depth", "1.5 2.5 4.0", None),
        ("Gap (mm)", "0.1 0.2 0.3", None),
    ],
)
def test_a_column_that_counts_numbers_its_rules(read, header, numbers, cited):
    rows = "".join(f"| {n} | Pit {at} shall be fenced. |\n" for at, n in enumerate(numbers.split()))
    document = read("md", f"| {header} | Rule |\n|---|---|\n{rows}")
    assert_sections(document, {"Pit 1": cited})


@pytest.mark.parametrize("number", ["9.1.a", "C3.1", "EV.4.1"])
def test_a_number_does_not_hide_the_order_after_it(tmp_path, number):
    (path := tmp_path / "rules.txt").write_text(f"{number} Inspect the slings.")
    found = [(each.section, each.text, each.forces) for each in read_statements([path])]
    assert found == [(number, "Inspect the slings.", ("obligation",))]


def test_a_sentence_that_goes_on_after_its_list(read):
    items = "".join(f"{n}. der Deckel {'ganz ' * 40}zu ist;\n\n" for n in (1, 2))
    tail = "§ 9 Absatz 2 des Wassergesetzes bleibt unberührt."
    document = read("md", f"# § 4 Lager\n\nDer Wirt hat zu prüfen, ob\n\n{items}{tail}")
    assert [p.text.endswith(tail) for p in document.passages] == [True]
