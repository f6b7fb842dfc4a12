"""PDF layouts: tables of contents, running headers, merged cells and split letters."""

import pytest
from reportlab import platypus as flow

from tests.documents.pdfs import drawn, lines
from tests.documents.places import assert_sections, passage_of, span_of, text_of
from tests.documents.test_pdf import BODY, GREY, rule, typeset

TITLES = ("Pumps", "Hoses must be tested", "Tanks", "Gauges", "Ladders")


def bold(text, size=10):
    return text, "Helvetica-Bold", size


def chapters(titles=TITLES):
    return [
        lines(bold(f"{n} {title}"), f"(1) Part {n} of the plant shall be kept clean.")
        for n, title in enumerate(titles, 1)
    ]


@pytest.mark.parametrize("name", [[bold("Contents")], []])
@pytest.mark.parametrize("leader", ["", " . . . . . . ."])
def test_contents_are_known_by_their_pages(read, name, leader):
    entries = [(f"{n}  {title}{leader}", str(n)) for n, title in enumerate(TITLES, 1)]
    entries[2:2] = [bold("Part 2 Storage")]
    contents = lines(*name, *entries, ("Annex A  Forms", "6"))
    document = read("pdf", drawn(contents, *chapters()))
    assert_sections(document, {f"Part {n} of": f"{n}(1)" for n in range(1, 6)})
    assert min(passage.page for passage in document.passages) == 2


def test_a_title_over_subsections_is_not_a_rule_of_its_own(read):
    document = read("pdf", drawn(*chapters()))
    assert passage_of(document, "Part 2 of").headings == ("2 Hoses must be tested",)
    assert "Hoses" not in text_of(document)


def test_a_table_of_rising_values_is_not_contents(read):
    table = lines("Days between tests:", *((t, str(7 * n)) for n, t in enumerate(TITLES, 1)))
    assert "Ladders | 35" in text_of(read("pdf", drawn(table, *chapters())))


def test_contents_with_no_pages(read):
    titles = [f"4.{n} {title}" for n, title in enumerate(TITLES, 1)] + ["Annex A Forms"]
    body = [part for n, title in enumerate(titles) for part in (bold(title), f"Lid {n} is shut.")]
    document = read("pdf", drawn(lines("Contents", *titles), lines(*body)))
    assert_sections(document, {"Lid 0": "4.1", "Lid 4": "4.5", "Lid 5": "Annex A"})
    assert min(passage.page for passage in document.passages) == 2


def test_an_annex_named_before_the_first_clause_does_not_hold_it(read):
    front = lines(bold("Annex A Forms (see the end)"))
    annex = lines(bold("Annex A Forms"), "Forms shall be signed.")
    document = read("pdf", drawn(front, *chapters(TITLES[:1]), annex))
    assert_sections(document, {"Part 1 of": "1(1)", "signed": "Annex A"})


def test_running_heads_that_change_with_the_clause(read):
    def page(n):
        head = (f"7.{n}. {TITLES[n % 5][:5].upper()}", str(n + 10))
        head = head if n % 2 else (str(n + 10), f"CHAPTER {'ABCDEFGH'[n] * 4}")
        return lines(head, bold(f"6.{n} Shed {'ABCDEFGH'[n]}"), rule(n)[:60] + ".")

    document = read("pdf", drawn(*map(page, range(1, 8))))
    assert [p.text for p in document.passages] == [rule(n)[:60] + "." for n in range(1, 8)]
    assert [p.headings for p in document.passages][2] == ("6.3 Shed D",)


@pytest.mark.parametrize("framed", [True, False])
def test_cells_that_span_rows_and_hold_their_own_numbers(read, framed):
    why = "Valves that open fast send a surge along the line, " * 4 + "and that bursts hoses."
    cells = [
        ["Requirements", "Tests", "Guidance"],
        [f"8.1 {rule(1)}", "8.1.a Watch one opening.", why],
        ["", "8.1.b Ask two of the operators how it is done.", ""],
        ["8.2 Keep the lid shut.", "8.2 Look at the lid.", ""],
    ]
    style = [
        ("SPAN", (0, 1), (0, 2)),
        ("SPAN", (2, 1), (2, 3)),
        ("VALIGN", (0, 0), (-1, -1), "TOP"),
    ]
    style += [("GRID" if framed else "INNERGRID", (0, 0), (-1, -1), 0.5, "black")]
    style += [
        (edge, (0, at), (-1, at), 0.5, "black")
        for edge, at in (("LINEABOVE", 0), ("LINEBELOW", -1))
    ]
    rows = [[flow.Paragraph(text, BODY) for text in row] for row in cells]
    document = read("pdf", typeset([flow.Table(rows, 150, style=style)]))
    assert_sections(document, {rule(1): "8.1", "Ask two": "8.1.b", "lid shut": "8.2", why: "8.1"})
    assert [span_of(document, w).informative for w in (why, "lid shut")] == [True, False]
    assert passage_of(document, "lid shut").text == "8.2 Keep the lid shut."


def test_a_footnote_is_not_an_item_and_does_not_end_a_list(read):
    def first(canvas):
        lines(
            bold("Article 3"),
            "1. The keeper of the plant shall at all times:",
            "(a) lock the gate;",
        )(canvas)
        for y, mark in ((70, "1"), (58, "2")):
            text = canvas.beginText(60, y)
            for piece, size in (("( ", 8), (f"{mark})", 5), (f" Gazette {mark}, p. 4.", 8)):
                text.setFont("Helvetica", size)
                text.textOut(piece)
            canvas.drawText(text)

    second = lines(
        "(b) light the yard.", "2. Visitors to the plant shall sign the book at the gate."
    )
    document = read("pdf", drawn(first, second))
    assert_sections(document, {"light": "Article 3(1)(b)", "Visitors": "Article 3(2)"})
    assert "times:\n(a) lock the gate;\n(b) light" in text_of(document)
    assert span_of(document, "Gazette 2").informative


def test_spaced_letters_are_words(read):
    def draw(canvas):
        x = 60
        for letter in "4.2 Normal stop":
            canvas.drawString(x, 780, letter.strip())
            x += canvas.stringWidth(letter) + (2.2 if letter.isalpha() or letter == " " else 0)
        lines("It is up to us if a is b or c.", "The belt shall stop within a second.")(canvas)

    document = read("pdf", drawn(draw))
    assert passage_of(document, "belt").headings == ("4.2 Normal stop",)
    assert "It is up to us if a is b or c." in text_of(document)


def test_accents_that_are_drawn_apart(read):
    texts = ("Porten m˚a holdes lukket.", "T¨uren m¨ussen zu sein; it´s the caf´e´s rule.")
    page = lines(*((text, "Vera", 10) for text in texts))
    text = text_of(read("pdf", drawn(page)))
    assert "Porten må holdes" in text
    assert "Türen müssen zu sein; it´s the café´s rule." in text


def test_a_cover_over_a_picture_is_not_a_scan(read):
    def cover(canvas):
        canvas.drawImage(GREY, 0, 0, 595, 842)
        lines(bold("Rules for the Pump House", 28), top=500)(canvas)

    document = read("pdf", drawn(cover, *chapters(TITLES[:1])))
    assert (document.title, document.unread) == ("Rules for the Pump House", ())


def test_a_title_is_not_a_language_code_and_not_a_sentence(read):
    assert read("pdf", drawn(lines("Gates shall be shut."))).title == "rules"
    page = lines(bold("EN", 30), bold("Pump House Rules", 16), "Gates shall be shut.")
    assert read("pdf", drawn(page)).title == "Pump House Rules"


def test_a_letter_from_a_font_of_dingbats_is_a_bullet(read):
    def draw(canvas):
        lines("Drivers shall check:")(canvas)
        for y, item in ((745, "the horn;"), (730, "the brakes.")):
            canvas.setFont("Vera", 10)
            canvas.drawString(60, y, "§")
            canvas.setFont("Helvetica", 10)
            canvas.drawString(75, y, item)

    source = drawn(draw).replace(b"BitstreamVeraSans-Roman", b"Wingdings-Regular-Roman")
    assert text_of(read("pdf", source)) == "Drivers shall check:\n• the horn;\n• the brakes."


def test_an_unruled_table_of_two_columns(read):
    rows = [("Legs", "Load in kg"), ("1", "50"), ("2", "100"), ("3", "150")]
    text = text_of(read("pdf", drawn(lines("Loads shall not exceed these.", *rows, step=14))))
    assert "\n".join(map(" | ".join, rows)) in text


def test_the_title_of_a_page_does_not_continue_a_list(read):
    first = lines("Staff shall lift at most:", "- two boxes or 10 kg")
    document = read("pdf", drawn(first, lines(bold("Storage"), "Sheds shall be locked.")))
    assert "kg Storage" not in text_of(document)
    assert document.passages[-1].headings == ("Storage",)
