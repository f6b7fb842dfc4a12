"""PDF pages with line numbers, repeated rules, short columns and turned text."""

import textwrap

import pytest
from reportlab import platypus as flow

from sqa_prompts.documents.formats import read_content
from tests.documents.pdfs import drawn, edited, lines
from tests.documents.places import assert_sections, text_of
from tests.documents.test_pdf import BODY, rule
from tests.documents.test_pdf_layouts import bold
from tests.documents.test_pdf_marks import page

RULES = [f"4.{n} {rule(n)}" for n in range(1, 16)]
ROWS = [row for text in RULES for row in textwrap.wrap(text, 84)]


@pytest.mark.parametrize("every", [1, 5])
@pytest.mark.parametrize("x", [48, 500], ids=["left", "right"])
@pytest.mark.parametrize("restarts", [True, False])
@pytest.mark.parametrize("length", [7, 19])
def test_line_numbers(read, every, x, restarts, length):
    def numbered(start):
        def draw(canvas):
            rows = ROWS[start : start + length]
            lines(*rows, step=14, top=700)(canvas)
            for at in range(len(rows)):
                if (number := at + 1 + (0 if restarts else start)) % every == 0:
                    canvas.drawRightString(x, 700 - 14 * at, str(number))

        return draw

    document = read("pdf", drawn(*map(numbered, range(0, len(ROWS), length))))
    assert [passage.text for passage in document.passages] == RULES


def test_line_numbers_beside_each_of_two_columns(read):
    rows = [row for text in RULES[:6] for row in textwrap.wrap(text, 44)]

    def draw(canvas):
        for at, row in enumerate(rows):
            x, y = 60 + 230 * (at // 16), 700 - 14 * (at % 16)
            canvas.drawRightString(x - 12, y, str(at + 101))
            canvas.drawString(x, y, row)

    assert [passage.text for passage in read("pdf", drawn(draw)).passages] == RULES[:6]


@pytest.mark.parametrize("step", [24, 13])
def test_pleading_paper(read, step):
    def draw(canvas):
        for x in (52, 54, 560):
            canvas.line(x, 0, x, 842)
        canvas.line(54, 70, 560, 70)
        for at in range(28):
            canvas.drawRightString(46, 760 - 24 * at, str(at + 1))
        lines(
            *ROWS[: ROWS.index(next(r for r in ROWS if r.startswith("4.6")))], step=step, top=712
        )(canvas)

    assert [passage.text for passage in read("pdf", drawn(draw)).passages] == RULES[:5]


@pytest.mark.parametrize("step", [1, 5, 10])
@pytest.mark.parametrize("width", [84, 400])
def test_the_numbers_of_paragraphs_are_kept(tmp_path, step, width):
    def draw(canvas):
        y = 760
        for n in range(1, 17):
            canvas.drawRightString(48, y, str(n * step))
            for row in textwrap.wrap(rule(n) if width < 100 else rule(n)[:50] + ".", width):
                canvas.drawString(60, y, row)
                y -= 14

    (path := tmp_path / "a.pdf").write_bytes(drawn(draw))
    starts = [text.split()[0] for text, _ in read_content(path).lines if "opened" in text]
    assert starts == [str(n * step) for n in range(1, 17)]


@pytest.mark.parametrize("top", [738, 130])
@pytest.mark.parametrize(
    "repeated",
    [
        ["Wear gloves."],
        [
            "Guards shall not be removed from any machine in the shop while it is",
            "connected to power.",
        ],
    ],
)
def test_a_rule_that_each_section_repeats(read, top, repeated):
    def section(n):
        return page(
            lines(bold(f"{n} Shed {'ABCDE'[n]}")),
            lines(*repeated, top=top, step=13),
            lines(f"Lid {n} is shut.", top=400),
        )

    document = read("pdf", drawn(*map(section, range(1, 5))))
    assert [p.section for p in document.passages if " ".join(repeated) in p.text] == list("1234")


def test_a_rule_in_the_footer_is_read_once_and_cuts_no_sentence(read):
    footer = lines(
        "Copies of this manual must be checked against the register before",
        "they are used.",
        top=42,
        step=12,
    )
    pages = [page(lines(*ROWS[at : at + 4], top=150, step=14), footer) for at in (0, 4, 8)]
    text = text_of(read("pdf", drawn(*pages)))
    assert text.count("register before they are used.") == text.count("they are used") == 1
    assert all(each in text for each in RULES[:3])


COLUMNS = (
    "Drivers shall switch off the engine at the gate.",
    "Visitors should wait in the hut by the road until called.",
    "Cyclists may use the path behind the office block.",
)


@pytest.mark.parametrize("count", [2, 3])
def test_short_columns_between_wide_text(read, count):
    columns = [
        lines(*textwrap.wrap(text, 32), top=700, left=60 + 170 * at, step=13)
        for at, text in enumerate(COLUMNS[:count])
    ]
    wide = [
        lines(*textwrap.wrap(RULES[n], 100), top=top, step=13) for n, top in enumerate((740, 660))
    ]
    text = text_of(read("pdf", drawn(page(*wide, *columns))))
    assert " ".join(text.split()) == " ".join([RULES[0], *COLUMNS[:count], RULES[1]])


def test_the_rows_of_a_table_of_two_columns_without_lines(read):
    cells = [
        ("If the alarm sounds during the night shift", COLUMNS[0]),
        ("If the gate is found open in the morning", COLUMNS[1]),
    ]
    parts = [
        lines(*textwrap.wrap(text, 28), top=700 - 45 * row, left=60 + 170 * column, step=13)
        for row, texts in enumerate(cells)
        for column, text in enumerate(texts)
    ]
    text = text_of(read("pdf", drawn(page(*parts))))
    assert " ".join(text.split()) == " ".join(text for row in cells for text in row)


@pytest.mark.parametrize("left", [20, 500])
@pytest.mark.parametrize(("size", "step"), [(10, 14), (7, 8)])
def test_a_note_in_the_margin_cuts_no_sentence(read, left, size, step):
    rows = [row for text in RULES[:3] for row in textwrap.wrap(text, 80)]
    words = [(text, "Helvetica", size) for text in ("Changed in", "the second", "edition")]
    note = lines(*words, top=700 - 14 * 3, left=left, step=step)
    text = text_of(read("pdf", drawn(page(lines(*rows, top=700, left=100, step=14), note))))
    assert all(each in text for each in RULES[:3])


def test_a_large_first_letter(read):
    first = lines(("V", "Helvetica", 30), top=686)
    rows = lines(*textwrap.wrap(rule(1)[1:], 70), top=700, left=82, step=14)
    assert text_of(read("pdf", drawn(page(first, rows)))) == rule(1)


@pytest.mark.parametrize("angle", [90, 270])
@pytest.mark.parametrize("upright", [1, 8])
def test_a_sideways_table_beside_upright_text(read, angle, upright):
    def sideways(canvas):
        rows = [
            ["Clause", "Requirement"],
            *([f"7.{n}", flow.Paragraph(rule(90 + n), BODY)] for n in (1, 2)),
        ]
        table = flow.Table(rows, (50, 250), style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
        canvas.translate(300, 250)
        canvas.rotate(angle)
        table.wrapOn(canvas, 400, 400)
        table.drawOn(canvas, -150, 0)

    rows = [row for text in RULES[:upright] for row in textwrap.wrap(text, 84)]
    document = read("pdf", drawn(page(sideways, lines(*rows, step=13))))
    assert_sections(
        document, {RULES[upright - 1]: f"4.{upright}", rule(91): "7.1", rule(92): "7.2"}
    )


def test_headings_that_are_turned_in_their_cells(read):
    def draw(canvas):
        canvas.grid([60, 200, 230, 260], [760, 680, 660, 640])
        for x, heading in ((220, "Night shift"), (250, "Day shift")):
            page(lambda c, x=x, text=heading: (c.rotate(90), c.drawString(685, -x, text)))(canvas)
        for y, row in (
            (685, ["Task"]),
            (666, ["Welding", "No", "Yes"]),
            (646, ["Lifting", "Yes", "Yes"]),
        ):
            for x, text in zip((65, 205, 235), row, strict=False):
                canvas.drawString(x, y, text)

    text = text_of(read("pdf", drawn(draw)))
    assert text == "Task | Night shift | Day shift\nWelding | No | Yes\nLifting | Yes | Yes"


@pytest.mark.parametrize(
    ("rotation", "box"),
    [
        (0, (0.1, 0.2, 0.4, 0.22)),
        (90, (0.78, 0.1, 0.8, 0.4)),
        (180, (0.6, 0.78, 0.9, 0.8)),
        (270, (0.2, 0.6, 0.22, 0.9)),
    ],
)
def test_a_line_has_its_place_on_the_page_as_displayed(tmp_path, rotation, box):
    def crop(_, first):
        first.cropbox.lower_left, first.cropbox.upper_right = (30, 300), (330, 800)
        first.rotate(rotation)

    (path := tmp_path / "a.pdf").write_bytes(
        edited(drawn(lines("Gates shall be shut.", top=692)), crop)
    )
    ((text, found),) = read_content(path).lines
    assert (text, found.page) == ("Gates shall be shut.", 1)
    assert (found.left, found.top, found.right, found.bottom) == pytest.approx(box, abs=0.01)


def test_rules_at_the_edge_that_start_alike_are_no_header(read):
    works = ["piling", "roofing", "wiring", "paving"]
    pages = [
        lines(
            f"The Contractor shall not begin the {work} until",
            f"its {work} plan is agreed.",
            top=810,
            step=12,
        )
        for work in works
    ]
    text = text_of(read("pdf", drawn(*pages)))
    assert all(f"begin the {work} until its {work} plan" in text for work in works)


def test_rules_in_a_footer_are_copies_only_if_their_limits_are_equal(read):
    def footed(number, limit):
        footer = lines((f"Loads shall not exceed {limit} kg", f"Acme Ltd, page {number}"), top=30)
        return page(lines(rule(number)), footer)

    text = text_of(read("pdf", drawn(*map(footed, (1, 2, 3, 4), (50, 50, 80, 80)))))
    assert (text.count("50 kg"), text.count("80 kg")) == (1, 1)


def test_the_header_and_footer_of_a_lone_page_do_not_part_its_columns(read):
    rows = textwrap.wrap(
        "Cranes " + "that stand on the quay or in the yard " * 12 + "shall not lift people.", 48
    )
    left, right = lines(*rows[:5], step=12), lines(*rows[5:], step=12, left=310)
    margins = lines(("Notice 7", "Acme Ltd"), top=815), lines(("Printed in May", "Issue B"), top=25)
    assert " ".join(rows) in text_of(read("pdf", drawn(page(left, right, *margins))))
