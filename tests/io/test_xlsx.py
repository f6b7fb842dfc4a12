import datetime
import io
import zipfile

import openpyxl
import pytest
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font

from rcd_io import limits
from rcd_io.errors import InputError

TABLE = [["Question", "Answer"], ["How many?", 14.0]]
SHEET = "xl/worksheets/sheet1.xml"


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, table in sheets.items():
        sheet = book.create_sheet(title)
        for cells in table:
            sheet.append(cells)
    return book


def saved(book, edit=lambda xml: xml):
    plain, edited = io.BytesIO(), io.BytesIO()
    book.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, edit(old.read(name)) if name == SHEET else old.read(name))
    return edited.getvalue()


def test_the_table_is_found_behind_a_cover_a_title_and_a_margin(rows):
    book = workbook(
        Cover=[["Column", "Meaning"], ["question", "What was asked"], ["answer", "The reply"]],
        Old=TABLE,
        Data=[["Draft"], [], *([None, *cells] for cells in TABLE)],
    )
    book["Old"].sheet_state = "hidden"
    [row] = rows("a.xlsx", saved(book))
    assert row.where.endswith("a.xlsx, sheet 'Data', row 4")
    assert row.text("answer") == "14"


@pytest.mark.parametrize(
    ("value", "style", "shown"),
    [
        (0.85, "0%", "85%"),
        (7, "000", "007"),
        (1.1, "0.00", "1.10"),
        (1.234, "0.00", "1.234"),
        (0.1 + 0.2, "General", "0.3"),
        (datetime.date(2030, 2, 1), "dd/mm/yyyy", "2030-02-01"),
        ("a_x000D_\nb", "General", "a\nb"),
    ],
)
def test_cells_read_as_they_were_typed(pairs, value, style, shown):
    book = workbook(Data=[TABLE[0], ["q", value]])
    book["Data"]["B2"].number_format = style
    assert pairs("a.xlsx", saved(book)) == [("q", shown)]


def test_a_merged_cell_belongs_to_each_of_its_rows(pairs):
    book = workbook(Data=[TABLE[0], ["a", "shared"], ["b"], ["c"]])
    book["Data"].merge_cells("B2:B3")
    assert pairs("a.xlsx", saved(book)) == [("a", "shared"), ("b", "shared"), ("c", None)]


def test_a_wrong_declared_size_loses_no_rows(pairs):
    content = saved(workbook(Data=TABLE), lambda xml: xml.replace(b"A1:B2", b"A1:A1"))
    assert pairs("a.xlsx", content) == [("How many?", "14")]


def test_an_error_cell_matters_only_when_asked_for(rows):
    [row] = rows("a.xlsx", saved(workbook(Data=[TABLE[0], ["q", "#N/A"]])))
    assert row.text("question") == "q"
    with pytest.raises(InputError, match="row 2: 'Answer' holds the error #N/A"):
        row.text("answer")


DAMAGE = {
    "'A' and 'B' both hold a table": lambda: saved(workbook(A=TABLE, B=TABLE)),
    "cell B2: a formula with no saved": lambda: saved(workbook(A=[TABLE[0], ["q", "=1+1"]])),
    "not a readable xlsx": lambda: saved(workbook(A=TABLE))[:900],
    "past the limit": lambda: saved(workbook(A=TABLE), lambda xml: xml + b" " * 20_000_000),
    "declares XML entities": lambda: saved(
        workbook(A=TABLE), lambda xml: b'<!DOCTYPE w [<!ENTITY a "b">]>' + xml[xml.find(b"<work") :]
    ),
    r"old \.xls": lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1",
}


@pytest.mark.parametrize("cause", DAMAGE)
def test_ambiguity_and_damage_are_refused(rows, cause):
    with pytest.raises(InputError, match=rf"a\.xlsx.*{cause}"):
        rows("a.xlsx", DAMAGE[cause]())


def test_a_row_far_down_is_refused_without_reading_up_to_it(rows, monkeypatch):
    monkeypatch.setattr(limits, "SHEET_ROWS", 1_000)
    far = saved(workbook(A=TABLE), lambda xml: xml.replace(b'<row r="2"', b'<row r="2000000000"'))
    with pytest.raises(InputError, match="more than the limit of 1,000 rows"):
        rows("a.xlsx", far)


STRUCK = Font(strike=True)


def three_rows():
    return workbook(Data=[["Question", "Answer", "Id"], *([q, q.upper(), 1] for q in "abc")])


@pytest.mark.parametrize("cells", ["A3:C3", "A3:B3", "A3:A3"])
def test_a_struck_row_is_left_out_and_named(pairs, caplog, cells):
    book = three_rows()
    for cell in book["Data"][cells][0]:
        cell.font = STRUCK
    assert pairs("a.xlsx", saved(book)) == [("a", "A"), ("c", "C")]
    assert "left out the struck-through row(s) 3" in caplog.text


def test_struck_words_cells_and_columns_are_not_read(rows):
    book = three_rows()
    sheet, raised = book["Data"], InlineFont(vertAlign="superscript")
    sheet["B2"] = CellRichText(
        TextBlock(InlineFont(strike=True), "5"), "10", TextBlock(raised, "3")
    )
    sheet["B3"].font = sheet["C1"].font = STRUCK
    assert [list(row.fields.values()) for row in rows("a.xlsx", saved(book))] == [
        ["a", "10³"],
        ["b", None],
        ["c", "C"],
    ]


def test_a_row_that_a_conditional_format_strikes_is_left_out(pairs):
    book = three_rows()
    book["Data"].conditional_formatting.add("A2:C4", FormulaRule(['$B2="c"'], font=STRUCK))
    assert pairs("a.xlsx", saved(book)) == [("a", "A"), ("b", "B")]
    book["Data"].conditional_formatting.add("A2:C4", FormulaRule(["$C2<TODAY()"], font=STRUCK))
    with pytest.raises(InputError, match="cannot tell which cells the conditional format"):
        pairs("a.xlsx", saved(book))
