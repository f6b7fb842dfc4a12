import io
import re

import pytest
from PIL import Image
from reportlab import platypus as flow
from reportlab.lib.styles import ParagraphStyle
from reportlab.lib.utils import ImageReader

from rcd_io.errors import InputError
from tests.documents.pdfs import drawn, one_rule, ruled
from tests.documents.places import assert_sections, passage_of, span_of, text_of

BODY = ParagraphStyle("body", fontSize=10, leading=12, spaceAfter=7, alignment=4)
HEADING = ParagraphStyle("heading", BODY, fontName="Helvetica-Bold", alignment=0, keepWithNext=1)
ITEM = ParagraphStyle("item", BODY, leftIndent=20)
GREY = ImageReader(Image.new("L", (8, 8), 128))


def rule(number):
    return (
        f"Valve {number} shall be opened slowly by a trained person, who watches the gauge all the "
        f"while and stops at once if the pressure in the line beyond valve {number} starts to rise."
    )


def typeset(story, columns=1):
    def furniture(canvas, document):
        canvas.setFont("Helvetica", 9)
        canvas.drawString(60, 800, "FURNITURE V-7:2020")
        canvas.drawRightString(530, 800, f"Part {'ABCDEFGHIJ'[document.page]}")
        canvas.drawString(60, 30, f"© FURNITURE Page {document.page} of 9")
        canvas.saveState()
        canvas.rotate(45)
        canvas.drawString(400, 50, "FURNITURE")
        canvas.restoreState()

    width = 480 / columns
    frames = [flow.Frame(55 + n * width, 60, width - 5, 710) for n in range(columns)]
    pages = [flow.PageTemplate(frames=frames, onPage=furniture)]
    flow.BaseDocTemplate(saved := io.BytesIO(), pageTemplates=pages).build(story)
    return saved.getvalue()


@pytest.mark.parametrize("columns", [1, 2, 3])
def test_a_standard_in_columns(read, columns):
    story = [flow.Paragraph("4 Valves", HEADING)]
    for number in range(1, 41):
        story += [
            flow.Paragraph(f"4.{number} Line {number}", HEADING),
            flow.Paragraph(rule(number), BODY),
        ]
    story += [
        flow.Paragraph("The log shall show:", BODY),
        flow.Paragraph("the date;", ITEM, bulletText="a)"),
        flow.Paragraph("the name.", ITEM, bulletText="b)"),
        flow.Paragraph("NOTE Logs may be digital.", BODY),
        flow.Paragraph("Annex A<br/>(informative)", HEADING),
        flow.Paragraph("Worked cases", HEADING),
        flow.Paragraph("A.1 General", HEADING),
        flow.Paragraph("Cases shall be read with care.", BODY),
    ]
    document = read("pdf", typeset(story, columns))
    assert_sections(
        document, {rule(n): f"4.{n}" for n in range(1, 41)} | {"the name": "4.40(b)", "care": "A.1"}
    )
    assert "The log shall show:\na) the date;\nb) the name." in text_of(document)
    assert [span_of(document, w).informative for w in ("date", "digital", "care")] == [
        False,
        True,
        True,
    ]
    assert (span_of(document, rule(1)).page, span_of(document, "care").page > 1) == (1, True)
    assert "FURNITURE" not in text_of(document)
    assert "Part" not in text_of(document)


@pytest.mark.parametrize("lines", ["GRID", "LINEBELOW"])
def test_a_table_of_requirements_across_pages(read, lines):
    rows = [["VLV #", "Requirement", "Checked by"]]
    rows += [[f"{n:03}", flow.Paragraph(rule(n), BODY), "Test"] for n in range(1, 31)]
    style = [(lines, (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), "TOP")]
    table = flow.Table(rows, (60, 260, 90), style=style, repeatRows=1, splitByRow=0, splitInRow=1)
    document = read(
        "pdf", typeset([table, flow.Spacer(1, 20), flow.Paragraph("Gates shall be shut.", BODY)])
    )
    assert_sections(document, {rule(n): f"VLV-{n:03}" for n in range(1, 31)} | {"Gates": None})
    assert passage_of(document, rule(30)).page > 1
    assert (
        text_of(document).count("Checked by") == text_of(document).count("Checked by: Test") == 30
    )


def test_a_sentence_goes_on_past_a_footnote(read):
    def first(canvas):
        canvas.drawString(
            60, 120, "Every gate that leads from the yard to the public road shall be in-"
        )
        canvas.setFont("Helvetica", 7)
        canvas.drawString(60, 80, "1 Gates may be of wood.")

    document = read(
        "pdf", drawn(first, lambda canvas: canvas.drawString(60, 760, "spected each week."))
    )
    assert "shall be inspected each week." in text_of(document)
    assert [span_of(document, words).page for words in ("Every", "week")] == [1, 2]
    assert span_of(document, "wood").informative


def test_numbers_that_are_pictures_are_counted(read):
    def page(canvas):
        canvas.drawString(60, 740, "2.3 Gates")
        for y, text in ((710, "Gates shall be shut."), (680, "Locks shall be oiled.")):
            canvas.drawImage(GREY, 60, y, 19, 7)
            canvas.drawString(95, y, text)

    assert_sections(read("pdf", drawn(page)), {"shut": "2.3.1", "oiled": "2.3.2"})


def test_a_turned_page_and_unseen_text(read):
    def page(canvas):
        canvas.rotate(90)
        canvas.drawString(100, -100, "Gates shall be shut and locked at night.")
        canvas.drawString(-900, -130, "HIDDEN")
        canvas.setFillColorRGB(1, 1, 1)
        canvas.drawString(100, -160, "HIDDEN")

    assert text_of(read("pdf", drawn(page))) == "Gates shall be shut and locked at night."


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (lambda: drawn(one_rule, encrypt="secret"), "encrypted"),
        (lambda: drawn(one_rule)[:300], "broken"),
        (lambda: drawn(lambda canvas: None), "holds no text"),
    ],
)
def test_unreadable_files_are_named(read, content, reason):
    with pytest.raises(InputError, match=f"^rules.pdf: {reason}"):
        read("pdf", content())


@pytest.mark.parametrize(("y", "limits"), [(500, (12, 20)), (500, (12, 12)), (730, (12, 20))])
def test_like_tables_are_kept_and_a_title_block_is_not(read, y, limits):
    def page(canvas):
        number = canvas.getPageNumber()
        ruled(canvas, [["FURNITURE", f"Sheet {number} of 2"]], 800)
        ruled(canvas, [["Quantity", "Limit"], ["Wind", f"{limits[number - 1]} m/s"]], y)
        canvas.drawString(60, 400, rule(number)[:40])

    document = read("pdf", drawn(page, page))
    assert re.findall(r"Wind \| (\d+) m/s", text_of(document)) == list(map(str, limits))
    assert "FURNITURE" not in text_of(document)


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ("10<super>5</super>", "10⁵"),
        ("10<super>-12</super>,", "10⁻¹²,"),
        ("10<super rise=3 size=6>2</super>", "10²"),
        ("10.<super>1</super>", "10.¹"),
        ("105 or 10 5", "105 or 10 5"),
    ],
)
def test_a_superscript_does_not_change_a_number(read, source, shown):
    story = [flow.Paragraph(f"Counts shall stay below {source} in each tank.", BODY)]
    flow.SimpleDocTemplate(saved := io.BytesIO()).build(story)
    assert (
        text_of(read("pdf", saved.getvalue())) == f"Counts shall stay below {shown} in each tank."
    )


def test_like_lines_on_short_pages_are_kept(read):
    def page(canvas):
        number = canvas.getPageNumber()
        canvas.drawString(60, 760, f"Pump {number} shall be primed.")
        canvas.drawString(60, 400, f"It serves tank {number}.")

    def last(canvas):
        canvas.drawString(60, 760, "Pump 3 shall be primed.")

    text = text_of(read("pdf", drawn(page, page, last)))
    assert re.findall(r"\d", text) == ["1", "1", "2", "2", "3"]
