"""Spreadsheets as documents."""

import csv
import datetime
import io
import random
import re
from dataclasses import replace

import pytest
import xlsxwriter
from openpyxl.styles.numbers import BUILTIN_FORMATS

from rcd_io.errors import InputError
from sqa_prompts.documents import Unread, read_documents, read_statements
from sqa_prompts.documents.formats.office.number_formats import displayed
from tests.documents.places import assert_sections, passage_of, span_of, text_of

TABLE = [
    ["Ref", "Requirement", "Status"],
    ["R1", "Gates shall be shut, and locked.", "Live"],
    ["R2", "Doors may be left open.", "Withdrawn"],
    ["R3", "Wear gloves.", "Live"],
]


def xlsx(rows=TABLE, change=lambda book, sheet: None):
    with xlsxwriter.Workbook(saved := io.BytesIO()) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(rows):
            sheet.write_row(number, 0, cells)
        change(book, sheet)
    return saved.getvalue()


def as_csv(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue().encode("utf-8-sig")


def test_a_register_reads_alike_in_each_format(read):
    rows = [["Yard rules, second edition"], ["Owner", "HSE"], [], *TABLE[:3], [], TABLE[3]]
    document = read("xlsx", xlsx(rows))
    assert_sections(document, {"Gates": "R1", "Doors": "R2", "gloves": "R3"})
    assert passage_of(document, "gloves").text == "Wear gloves.\n\nStatus: Live"
    for suffix, separator in (("csv", ","), ("csv", ";"), ("tsv", "\t")):
        passages = read(suffix, as_csv(rows, separator)).passages
        assert tuple(replace(each, document="rules.xlsx") for each in passages) == document.passages


def test_a_plain_title_and_a_header_of_two_rows(read):
    def change(book, sheet):
        sheet.merge_range("A2:B2", "Rule")
        sheet.write("C2", "Review")

    first = read("xlsx", xlsx([["Yard rules"], [], *TABLE], change)).passages[0]
    assert (first.section, first.headings[0]) == ("R1", "Yard rules")
    assert first.text.endswith("locked.\n\nReview Status: Live")


def test_details_above_a_header_and_titles_among_the_rules(read):
    rows = [
        ["Document", "REG-004", "Revision", 3],
        ["Req #", "What the driver shall do", "Notes"],
        ["4", "Gates"],
        ["4.1", "Drivers shall stop at the gate.", "Ambulances need not stop there."],
        ["4.2", "Drivers should dip their lights."],
    ]
    passage = passage_of(read("xlsx", xlsx(rows)), "at the gate")
    assert (passage.section, passage.headings) == ("4.1", ("4 Gates", rows[1][1]))
    assert passage.text == "\n\n".join(rows[3][1:])


def test_a_list_of_sentences_is_not_cut_at_its_commas(read):
    lines = ["Gates shall be shut, and locked.", "Doors shall be shut.", "Hats should be worn."]
    assert text_of(read("csv", "\n".join(lines))).split("\n\n") == lines


def test_a_row_whose_cells_have_moved_is_refused(read):
    with pytest.raises(InputError, match="line 5: 4 cells where other lines have 3"):
        read("csv", as_csv(TABLE) + b"R4,Hats shall, at times,Live")


def test_subheadings_a_second_table_and_a_column_of_guidance(read):
    rows = [
        ["Clause", "No.", "Requirement", "Guidance"],
        ["Lifting"],
        ["7.1", 1, "Loads shall be weighed.", "A load cell should be used for this."],
        ["7.1", 2, "Hooks shall have a latch."],
        ["7.1", 3, "Slings shall be tagged."],
        [],
        ["Crane", "Load"],
        ["North", 12],
    ]
    document = read("xlsx", xlsx(rows))
    assert_sections(document, {"weighed": "1", "latch": "2"})
    assert "Lifting" in passage_of(document, "latch").headings
    assert span_of(document, "load cell").informative
    assert text_of(document).endswith("\n\nCrane | Load\nNorth | 12")


def test_tables_side_by_side_are_read_apart(read):
    rows = [
        ["Grade", "Limit", None, "Grade", "Days"],
        ["A", 50, None, "B", 9],
        ["C", 7, None, "D", 3],
    ]
    assert text_of(read("xlsx", xlsx(rows))) == (
        "Grade | Limit\nA | 50\nC | 7\n\nGrade | Days\nB | 9\nD | 3"
    )


def struck(book):
    return book.add_format({"font_strikeout": True})


def conditional(area, **rule):
    return lambda book, sheet: sheet.conditional_format(area, {**rule, "format": struck(book)})


WITHDRAWALS = {
    "row": lambda book, sheet: sheet.write_row(2, 0, TABLE[2], struck(book)),
    "rule alone": lambda book, sheet: sheet.write(2, 1, TABLE[2][1], struck(book)),
    "all but the full stop": lambda book, sheet: sheet.write_rich_string(
        2, 1, struck(book), TABLE[2][1][:-1], "."
    ),
    "hidden": lambda book, sheet: sheet.set_row(2, options={"hidden": True}),
    "no height": lambda book, sheet: sheet.set_row(2, 0),
    "condition": conditional("A2:C9", type="formula", criteria='=$C2="withdrawn"'),
    "either": conditional("B2:B9", type="formula", criteria='=OR(C2="Old",C2<>"Live")'),
    "search": conditional("A1:C9", type="formula", criteria='=ISNUMBER(SEARCH("draw",$C1))'),
}


@pytest.mark.parametrize("how", WITHDRAWALS)
def test_a_withdrawn_row_is_not_read(read, how):
    document = read("xlsx", xlsx(change=WITHDRAWALS[how]))
    assert document.passages == read("xlsx", xlsx([*TABLE[:2], TABLE[3]])).passages
    assert document.unread == ()


def test_new_wording_beside_struck_wording_is_live(read):
    rows = [
        ["ID", "Old", "New"],
        ["R1", "", "Gates shall be shut."],
        ["R2", "", "Hats may be red."],
    ]
    old = "Gates may be left open by anyone at any time of the day."
    document = read("xlsx", xlsx(rows, lambda book, sheet: sheet.write(1, 1, old, struck(book))))
    assert text_of(document) == "Gates shall be shut.\n\nHats may be red."


def filtered(book, sheet):
    sheet.autofilter("A1:C4")
    sheet.filter_column(2, "x == Live")
    sheet.set_row(2, options={"hidden": True})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (filtered, "cells hidden by a filter or a closed group on sheet 'Sheet1'"),
        (lambda book, sheet: sheet.write("C2", "=5*2"), "a formula with no saved result in C2"),
        (lambda book, sheet: sheet.write("C2", "=1/0", None, "#DIV/0!"), "an error in row 2"),
        (conditional("A2:C9", type="formula", criteria="=$D2<TODAY()"), "may strike rows through"),
    ],
)
def test_what_cannot_be_told_is_named(read, change, reason):
    document = read("xlsx", xlsx(change=change))
    [unread] = document.unread
    assert reason in unread.reason
    assert "Status: 0" not in text_of(document)


def test_a_text_box_and_a_symbol_font(read):
    def change(book, sheet):
        sheet.insert_textbox("E2", "Visitors shall sign in.")
        greek = book.add_format({"font_name": "Symbol"})
        sheet.write_rich_string("B2", "Dust shall be below 50 ", greek, "m", "g.")

    text = text_of(read("xlsx", xlsx(change=change)))
    assert text.startswith("Dust shall be below 50 µg.")
    assert text.endswith("Visitors shall sign in.")


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
def test_a_question_dataset_is_not_taken_for_rules(tmp_path, suffix):
    rows = [["Question", "Answer", "Canard"], ["May I?", "You shall not.", "You may."]]
    (tmp_path / f"set.{suffix}").write_bytes(xlsx(rows) if suffix == "xlsx" else as_csv(rows))
    [found] = read_documents(tmp_path)
    assert isinstance(found, Unread)
    assert "question dataset" in found.reason


@pytest.mark.parametrize("suffix", ["xlsx", "csv"])
@pytest.mark.parametrize(("column", "place"), [("Text", ("R1", None)), ("Rule", (None, "R1"))])
def test_a_column_of_texts_makes_a_file_of_rows(tmp_path, suffix, column, place):
    rows = [["ID", column], ["R1", "Gates shall be shut."]]
    (path := tmp_path / f"a.{suffix}").write_bytes(xlsx(rows) if suffix == "xlsx" else as_csv(rows))
    assert [(each.id, each.section) for each in read_statements([path])] == [place]


MARCH = datetime.datetime(2031, 3, 4, 15, 5)


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (0.125, "0%", "13%"),
        (7, '"REQ-"000', "REQ-007"),
        (1, r"\1\.0#", "1.01"),
        (1200, "#,##0.00 [$€-407]", "1,200.00 €"),
        (-3.456, BUILTIN_FORMATS[44], "$(3.46)"),
        (-5, '0" °C"', "-5 °C"),
        (0, '0.00;[Red]-0.00;"nil"', "nil"),
        (2500, '[>=1000]0.0," t";0" kg"', "2.5 t"),
        (2.5, "# ?/?", "2 1/2"),
        (0.00012, "0.00E+00", "1.20E-04"),
        ("secret", ";;;", ""),
        (MARCH, "mm-dd-yy", "2031-03-04"),
        (MARCH, "dd/mm/yyyy h:mm AM/PM", "04/03/2031 3:05 PM"),
        (datetime.timedelta(hours=37.5), "[h]:mm", "37:30"),
    ],
)
def test_values_are_read_as_displayed(value, style, shown):
    assert displayed(value, style) == shown


def test_no_cell_of_a_sheet_is_lost(read):
    rng = random.Random(0)
    shapes = ["", "", "R{}", "w{} w", "Label w{}", "Gate w{} shall be shut.", "w{}"]
    for _ in range(60):
        rows = [["ID", "Rule", "Owner"]] * rng.randrange(2)
        for number in range(100, 100 + rng.randint(1, 8)):
            cells = [f"R{number}0", *(rng.choice(shapes).format(f"{number}{n}") for n in (1, 2))]
            rows.append(cells if rng.random() < 0.7 else [f"Part w{number}3"])
        document = read("csv", as_csv([[*row, "", ""][:3] for row in [*rows, TABLE[1]]]))
        kept = str([(p.text, p.headings, p.spans) for p in document.passages])
        assert [word for word in re.findall(r"w\d+", str(rows)) if word not in kept] == [], rows


def test_any_format_gives_text():
    pieces = [*'0#?.,%/;@"\\_*[] ', "E+00", "[>1]", "[$-409]", "[h]", "mm", "ddd", "General", "8"]
    rng = random.Random(0)
    for _ in range(3000):
        style = "".join(rng.choices(pieces, k=rng.randint(1, 8)))
        value = rng.choice([0, -1.5, 1e300, 1e-300, 12, "a", MARCH])
        assert isinstance(displayed(value, style), str), style


@pytest.mark.parametrize(("fill", "is_read"), [({}, False), ({"bg_color": "red"}, True)])
def test_a_rule_in_white_type(read, fill, is_read):
    def whiten(book, sheet):
        sheet.write(2, 1, TABLE[2][1], book.add_format({"font_color": "white", **fill}))

    text = text_of(read("xlsx", xlsx(change=whiten)))
    assert ("Doors" in text, "Withdrawn" in text, "Gates" in text) == (is_read, is_read, True)


def test_a_sentence_that_is_typed_on_two_rows(read):
    rows = [["In wet weather, work on the roof shall"], ["not be started."]]
    assert "shall not be started." in text_of(read("xlsx", xlsx(rows)))
