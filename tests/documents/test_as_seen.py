"""Ways of typing, striking and laying out a rule that change what it says if they are missed."""

import io

import pptx
import pytest
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR
from reportlab import platypus as flow

from tests.documents.pdfs import drawn, flowed, lines
from tests.documents.places import assert_sections, text_of
from tests.documents.test_docx_content import docx_bytes, para, rewritten, rule, run
from tests.documents.test_office import odt
from tests.documents.test_pdf_marks import page, place
from tests.documents.test_registers import TABLE, xlsx

UNDER, WHITE = '<w:u w:val="single"/>', '<w:color w:val="FFFFFF"/>'


def span(look):
    return f'<style family="text" name="T"><text-properties {look}/></style>'


def bar(left, right, y):
    return lambda canvas: canvas.line(left, y, right, y)


def cell(content, look=""):
    return f"<w:tbl><w:tr><w:tc><w:tcPr>{look}</w:tcPr>{para(content)}</w:tc></w:tr></w:tbl>"


@pytest.mark.parametrize(("typed", "seen"), [("&lt;", "≤"), ("&gt;", "≥"), ("+", "±")])
def test_a_sign_that_is_underlined_by_itself(read, typed, seen):
    wanted, plain = f"It shall be {seen} 5 today.", f"It shall be {typed} 5 today."
    printed = plain.replace("&lt;", "<").replace("&gt;", ">")
    marked = f'<p>It shall be <span style-name="T">{typed}</span> 5 today.</p>'
    files = {
        "docx": docx_bytes(rule(run(typed, UNDER) + run(" 5"))),
        "odt": odt(marked, span('text-underline-style="solid"')),
        "html": f"<p>It shall be <u>{typed}</u> 5 today.",
        "pdf": drawn(page(lines(printed), bar(*place(printed[12], printed), 759))),
    }
    assert {text_of(read(*each)) for each in files.items()} == {wanted}
    whole = "".join(run(part, UNDER) for part in ("It shall be ", typed, " 5 today."))
    files = {
        "docx": docx_bytes(para(whole)),
        "html": f"<p><u>{plain}</u>",
        "pdf": drawn(page(lines(printed), bar(*place(printed, printed), 759))),
    }
    assert {text_of(read(*each)) for each in files.items()} == {printed}


def test_a_drop_capital_in_word_is_part_of_its_word(read):
    body = para("N", '<w:framePr w:dropCap="drop"/>') + para("o person shall enter.")
    assert text_of(read("docx", docx_bytes(body))) == "No person shall enter."


def test_a_cancelled_part_of_an_equation(read):
    old = '<m:borderBoxPr><m:strikeH m:val="1"/></m:borderBoxPr><m:e><m:r><m:t>25</m:t></m:r></m:e>'
    equation = f"<m:oMath><m:borderBox>{old}</m:borderBox><m:r><m:t>30</m:t></m:r></m:oMath>"
    math = '<math><menclose notation="updiagonalstrike"><mn>25</mn></menclose><mn>30</mn></math>'
    files = {
        "docx": docx_bytes(rule(equation)),
        "html": f"<p>It shall be {math} today.",
        "odt": odt(f"<p>It shall be <frame><object>{math}</object></frame> today.</p>"),
    }
    assert {text_of(read(*each)) for each in files.items()} == {"It shall be 30 today."}


def test_tex_in_markdown_keeps_its_marks(read):
    text = r"The dose shall not exceed $50\,\mu g*n_1*k$ a day."
    assert text_of(read("md", text)) == text


def test_fractions_in_a_pdf(read):
    parts = (
        lines("The sag shall not exceed"),
        lines("L", left=180, top=766),
        lines(("2", "Helvetica", 6), left=185.6, top=770),
        lines("360", left=175, top=753),
        bar(175, 192, 763),
        lines("under load.", left=195),
    )
    assert (
        text_of(read("pdf", drawn(page(*parts)))) == "The sag shall not exceed L²/360 under load."
    )
    slanted = flow.Paragraph("It shall be 1<super size=7>1</super>/<sub size=7>2</sub> inches.")
    assert text_of(read("pdf", flowed([slanted]))) == "It shall be 1 1/2 inches."


@pytest.mark.parametrize(("diagonals", "is_live"), [(1, True), (3, False)])
def test_a_cell_that_is_crossed_out(read, diagonals, is_live):
    def cross(book, sheet):
        sheet.write_row(2, 0, TABLE[2], book.add_format({"diag_type": diagonals, "diag_border": 1}))

    assert ("Doors" in text_of(read("xlsx", xlsx(change=cross)))) == is_live
    sides = '<w:tl2br w:val="single"/>' + '<w:tr2bl w:val="single"/>' * (not is_live)
    body = cell("Doors may be open.", f"<w:tcBorders>{sides}</w:tcBorders>") + para("Gates shut.")
    assert ("Doors" in text_of(read("docx", docx_bytes(body)))) == is_live
    sides = 'diagonal-bl-tr="1pt solid"' + ' diagonal-tl-br="1pt solid"' * (not is_live)
    assert ("Doors" in text_of(read("ods", ods(sides, "")))) == is_live


def ods(cell_look, text_look):
    look = f"<table-cell-properties {cell_look}/><text-properties {text_look}/>"
    rows = (
        f'<table-row><table-cell style-name="{name}"><p>{text}</p></table-cell></table-row>'
        for name, text in (("A", "Gates shall be shut."), ("B", "Doors may be open."))
    )
    styles = f'<style family="table-cell" name="B">{look}</style>'
    text = odt(f"<table>{''.join(rows)}</table>", styles)
    return rewritten(text, lambda _, part: part.replace(b"text>", b"spreadsheet>"))


@pytest.mark.parametrize("shaded", [False, True])
def test_white_text_in_a_cell_is_read_only_on_a_colour(read, shaded):
    sheet = ods('background-color="#000080"' * shaded, 'color="#ffffff"')
    shade = '<w:shd w:val="clear" w:fill="000080"/>' * shaded
    word = docx_bytes(cell(run("Doors may be open.", WHITE), shade) + para("Gates shall be shut."))
    assert ["Doors" in text_of(read(*f)) for f in (("ods", sheet), ("docx", word))] == [shaded] * 2


@pytest.mark.parametrize("behind", ["nothing", "its fill", "a shape", "the background"])
def test_white_text_on_a_slide_is_read_only_on_a_colour(read, behind):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[5])
    slide.shapes.title.text = "Gates"
    area = (10**6, 4 * 10**6, 5 * 10**6, 10**6)
    if behind == "a shape":
        slide.shapes.add_shape(1, *area)
    box = slide.shapes.add_textbox(*area)
    box.text = "Doors may be open.\nDogs may enter.\nGates shall be shut."
    first, second, _ = (each.runs[0].font.color for each in box.text_frame.paragraphs)
    first.rgb, second.theme_color = RGBColor(255, 255, 255), MSO_THEME_COLOR.BACKGROUND_1
    if filled := {"its fill": box, "the background": slide.background}.get(behind):
        filled.fill.solid()
        filled.fill.fore_color.rgb = RGBColor(0, 0, 128)
    deck.save(saved := io.BytesIO())
    text = text_of(read("pptx", saved.getvalue()))
    assert ["Doors" in text, "Dogs" in text] == [behind != "nothing"] * 2


WRAPPED = (
    "A person who has not been trained in the use of the saw shall",
    "not operate it. The blade of the saw shall be changed after every",
    "40 hours of cutting, and the guard should be cleaned by the",
    "person who changes it.",
)


@pytest.mark.parametrize("shape", ["{:03}", "{}.", "{}:", "[{}]", "L{}", "{} |"])
def test_line_numbers_of_any_shape(read, shape):
    numbers = lines(*map(shape.format, range(1, 5)), left=25, step=12)
    assert text_of(read("pdf", drawn(page(numbers, lines(*WRAPPED, step=12))))) == " ".join(WRAPPED)


def test_a_ruler_of_line_numbers_in_both_margins(read):
    rulers = [
        lines(*(f"{first + n:03}" for n in range(40)), left=left, top=790, step=11)
        for first, left in ((0, 25), (40, 560))
    ]
    assert text_of(read("pdf", drawn(page(*rulers, lines(*WRAPPED, step=13))))) == " ".join(WRAPPED)


@pytest.mark.parametrize("shape", ["{:03}", "{}."])
def test_the_numbers_of_rules_are_kept(read, shape):
    rules = [f"{name} shall be shut." for name in ("Gates", "Doors", "Lids", "Taps", "Vents")]
    parts = lines(*map(shape.format, range(1, 6)), left=25, step=12), lines(*rules, step=12)
    assert_sections(read("pdf", drawn(page(*parts))), {"Taps": shape.format(4).rstrip(".")})


@pytest.mark.parametrize("shift", [-7, 7, 14])
def test_short_columns_whose_lines_are_not_level(read, shift):
    left = ("Drivers shall not leave", "the cab while the trailer", "is being loaded.")
    right = ("Loaders shall wear a vest", "at all times in the bay and", "in the yard.")
    parts = lines(*left, step=14), lines(*right, left=220, top=760 + shift, step=14)
    assert text_of(read("pdf", drawn(page(*parts)))).split() == " ".join(left + right).split()


def test_rows_that_no_line_separates(read):
    rows = [["Fuel", "Limit"], ["Petrol", "30 litres"], ["Diesel", "200 litres"]]
    style = [(kind, (0, 0), (-1, -1), 0.5, "black") for kind in ("BOX", "LINEAFTER")]
    table = flow.Table(rows, style=[*style, ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black")])
    assert "Petrol | 30 litres\nDiesel | 200 litres" in text_of(read("pdf", flowed([table])))


def test_psql_marks_the_cells_that_wrap(read):
    table = (
        " id | age |      rule\n----+-----+----------------\n"
        "  1 | 18+ | Guests must   +\n    |     | not swim alone.\n"
    )
    text = text_of(read("txt", table.encode()))
    assert "Guests must not swim alone." in text
    assert "18+" in text


@pytest.mark.parametrize("blank", ["_" * 14, "-" * 11])
def test_a_blank_on_a_line_of_its_own(read, blank):
    text = f"The hirer shall not keep the van after\n{blank}\nunless the owner agrees.\n"
    assert text_of(read("txt", text)) == " ".join(text.split())


def test_a_wide_table_of_numbers_is_not_cut_into_columns(read):
    head = ["Site", *(f"Bay {letter}" for letter in "ABCDEFGHIJK")]
    rows = [head, *([f"Site {n}", *(f"{n}{k}0.5" for k in range(10, 21))] for n in range(1, 9))]
    table = flow.Table(rows, style=[("FONTSIZE", (0, 0), (-1, -1), 7)], rowHeights=11)
    found = text_of(read("pdf", flowed([table]))).split("\n")
    assert set(found) - {""} == {" | ".join(row) for row in rows}
