import random

import pytest

from sqa_prompts.documents.formats.tree import counter_text
from tests.documents.places import assert_sections, passage_of, span_of, text_of


def test_run_in_titles_and_a_flat_hierarchy(read):
    document = read(
        "md",
        """
        # § 12.7 Ladders

        (a) *General*—(1) *Rungs.* (i) Rungs shall be level.

        (ii) Rungs shall be spaced:

        (A) evenly; and

        (B) within reach. (See paragraph (b) below.)

        (2) *Rails.* Rails shall be smooth.

        (b) Ladders shall be stored dry.
        """,
    )
    assert_sections(
        document,
        {"level": "(a)(1)(i)", "evenly": "(a)(1)(ii)(A)", "smooth": "(a)(2)", "dry": "(b)"},
    )
    assert passage_of(document, "level").headings[-2:] == ("(a) General", "(1) Rungs")


def test_with_several_sections_each_is_named(read):
    text = (
        "## § 12.7 Ladders\n\n(a) Rungs shall be level.\n\n## § 12.8 Stairs\n\n"
        "(a) Treads shall grip."
    )
    assert_sections(read("md", text), {"level": "§ 12.7(a)", "grip": "§ 12.8(a)"})


@pytest.mark.parametrize("seed", range(12))
def test_any_flat_hierarchy_is_recovered(read, seed):
    """Long enough for (i) to be a letter in some places and a numeral in others."""
    chance, wanted, lines = random.Random(seed), {}, []

    def write(above, styles):
        for place in range(1, (11 if not above else chance.randint(2, 3)) + 1):
            marker = f"({counter_text(place, styles[0])})"
            wanted[words := f"valve {len(lines)} shall"] = above + marker
            lines.append(f"{marker} The {words} be shut.")
            if styles[1:] and chance.random() < 0.5:
                write(above + marker, styles[1:])

    write("", "a1iA")
    assert_sections(read("txt", "\n\n".join(lines)), wanted)


def test_german_citations(read):
    document = read(
        "txt",
        """
        Abschnitt 2
        Betrieb

        § 4 Leitern

        (1) Der Betreiber hat dafür zu sorgen, dass
        1. die Leitern geprüft werden und
        2. die Sprossen
        a) trocken sind und
        b) nicht verbogen sind.
        Die Prüfung ist zu vermerken.

        (1a) Die Frist beginnt am
        1. Januar eines jeden Jahres.

        (2) (weggefallen)

        § 4a Treppen

        Die Treppen müssen beleuchtet sein.

        Anlage 1 Prüfumfang

        1. Die Holme sind auf Risse zu prüfen.
        """,
    )
    assert document.language == "de"
    assert_sections(
        document,
        {
            "geprüft": "§ 4 Abs. 1 Nr. 1",
            "verbogen": "§ 4 Abs. 1 Nr. 2 Buchst. b",
            "vermerken": "§ 4 Abs. 1",
            "am 1. Januar": "§ 4 Abs. 1a",
            "beleuchtet": "§ 4a",
            "Risse": "Anlage 1 Nr. 1",
        },
    )
    assert "weggefallen" not in text_of(document)


def test_norwegian_rules_and_annexes(read):
    document = read(
        "md",
        """
        ## § 2-1. Stiger

        Arbeidsgiveren skal sørge for at

        a) stigen er hel, og

        b) at den står støtt.

        ## § 2-2. (Opphevet)

        *Opphevet ved forskrift 3 mai 2011 nr. 12.*

        ## Regel 7. Utkikk

        Det skal alltid holdes utkikk.

        ## Vedlegg B. Veiledning om kontroll

        1 Kontrollen bør gjøres i dagslys.

        1 Jf. lov om tilsyn.

        2 Den som kontrollerer, bør

        2.1 se etter sprekker; og

        2.2 prøve låsene.
        """,
    )
    assert_sections(
        document,
        {"støtt": "§ 2-1 bokstav b", "utkikk": "Regel 7", "låsene": "Vedlegg B nr. 2.2"},
    )
    assert "bør\n2.1 se" in passage_of(document, "låsene").text
    assert passage_of(document, "dagslys").informative
    assert "Opphevet" not in text_of(document)


def test_articles_with_titles_on_their_own_lines(read):
    document = read(
        "txt",
        """
        CHAPTER II

        DUTIES

        Article 5

        Records

        1. The keeper shall record:

        (a) each delivery;

        (b) each loss.

        2. Records shall be kept for two years.

        Article 5(1) applies to agents as well.

        Article 6
        Access

        The inspector may copy any record.
        """,
    )
    assert_sections(
        document,
        {"loss": "Article 5(1)(b)", "agents": "Article 5(2)", "copy": "Article 6"},
    )
    assert passage_of(document, "loss").headings == ("CHAPTER II DUTIES", "Article 5 Records")


def test_a_contract_with_one_paragraph_a_line(read):
    document = read(
        "txt",
        """\
        1. Definitions. Goods means the items in the order.
        2. Delivery
        2.1 The Seller shall:
        (a) pack the Goods; and
        (b) insure them.
        2.2 The Buyer may refuse late Goods.
        3. Payment. The Buyer shall pay in a month.
        """,
    )
    assert_sections(document, {"order": "1", "insure": "2.1(b)", "late": "2.2", "month": "3"})


def test_the_sub_paragraphs_of_a_maritime_code(read):
    text = (
        "6.2 The master shall:\n\n.1 muster the crew; and\n\n.2 log the drill.\n\n"
        "6.3 Boats may stay."
    )
    document = read("txt", text)
    assert_sections(document, {"log the": "6.2.2", "Boats": "6.3"})
    assert passage_of(document, "log the").text.startswith("6.2 The master shall:")


@pytest.mark.parametrize(
    "line",
    [
        "2.5 mm is the least gap.",
        "12 Volt lamps shall be used.",
        "1.5 Bar is the limit.",
        "3 May 2020 is the start.",
    ],
)
def test_a_quantity_is_not_a_clause_number(read, line):
    document = read(
        "md", f"## 4.2 Gaps\n\nGaps shall be checked.\n\n{line}\n\n## 4.3 Ends\n\nNone."
    )
    assert span_of(document, line).section == "4.2"


def test_requirement_codes(read):
    document = read(
        "md", "# Pumps\n\nREQ-014: Pumps shall be guarded.\n\n[REQ-015] Guards shall be red."
    )
    assert_sections(document, {"guarded": "REQ-014", "red.": "REQ-015"})


def test_a_heading_over_nothing_is_kept_as_text(read):
    text = "## 4.1 Helmets on at all times\n\n## 4.2 Boots\n\nBoots shall be laced."
    assert span_of(read("md", text), "Helmets on").section == "4.1"


def test_chapters_that_number_their_rules_afresh(read):
    rules = "Regulation 1 - Scope\n\n1 {} shall be carried.\n\n2 {} may be stowed aft.\n\n"
    text = (
        f"Chapter II\n\n{rules.format('Pumps', 'Hoses')}Chapter III\n\n"
        f"{rules.format('Boats', 'Rafts')}"
    )
    assert_sections(
        read("txt", text),
        {"Hoses": "Chapter II, Regulation 1, 2", "Boats": "Chapter III, Regulation 1, 1"},
    )


def test_the_clauses_of_an_agreement_are_not_a_list(read):
    document = read(
        "txt",
        """\
        A. The Buyer wants goods.

        B. The Seller has them.

        The parties agree as follows:

        1. The Seller shall deliver the goods within a week of each order.

        Section 2.1 Price. The Buyer shall pay the list price.
        """,
    )
    assert passage_of(document, "deliver").text.startswith("1. The Seller")
    assert_sections(document, {"deliver": "1", "list price": "Section 2.1"})


def test_an_annex_holds_over_its_unnumbered_headings(read):
    annex = "ANNEX B (informative)\n\nRacks vary a lot.\n\nSTORAGE\n\nRacks should be dry."
    span = span_of(read("txt", f"Hoses shall be coiled.\n\n{annex}"), "dry")
    assert (span.section, span.informative) == ("Annex B", True)
