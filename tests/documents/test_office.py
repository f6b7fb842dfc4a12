"""Whole office files, slides and OpenDocument. LibreOffice wrote the files in office/."""

import io
import json
import zipfile
from pathlib import Path

import pptx
import pytest
from lxml import etree
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Inches

from rcd_io.errors import InputError
from sqa_prompts.documents import read_document, read_statements
from tests.documents.places import assert_sections, passage_of, span_of, text_of
from tests.documents.test_docx_content import picture, rewritten, strict

OFFICE = Path(__file__).with_name("office")
CASES = [json.loads(line) for line in (OFFICE / "expected.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_files_from_libreoffice(case):
    assert_read_right(OFFICE / case["file"], case)


def test_the_saved_office_files(shared):
    folder = shared / "cases" / "saved"
    cases = map(json.loads, (folder / "expected.jsonl").read_text().splitlines())
    own = [case for case in cases if case["file"].endswith((".docx", ".xlsx", ".odt", ".pptx"))]
    assert own
    for case in own:
        assert_read_right(folder / case["file"], case)


def assert_read_right(path, case):
    document = read_document(path)
    text, statements = " ".join(text_of(document).split()), list(read_statements([path]))
    assert [words for words in case["must_not_have"] if words in text] == []
    for wanted in case["must_have"]:
        assert text.count(wanted["text"]) == 1
        if wanted["section"]:
            assert span_of(document, wanted["text"]).section == wanted["section"]
        if wanted["force"]:
            words = wanted["text"].rpartition(") ")[2]
            [found] = [each for each in statements if words in each.text]
            assert (wanted["force"] in found.forces, found.informative) == (True, False)
    assert document.unread == ()


@pytest.mark.parametrize(
    ("name", "suffixes"),
    [
        ("register.xlsx", ["xlsm", "xltx", "xls"]),
        ("talk.pptx", ["pptm", "ppsx"]),
        ("procedure.odt", ["ott"]),
    ],
)
def test_variants_of_a_format_read_alike(read, name, suffixes):
    data = rewritten((OFFICE / name).read_bytes(), strict)
    wanted = text_of(read_document(OFFICE / name))
    assert [text_of(read(suffix, data)) for suffix in suffixes] == [wanted] * len(suffixes)


@pytest.mark.parametrize(
    ("suffix", "cause"),
    [
        ("doc", "save it as DOCX"),
        ("xls", "save it as XLSX"),
        ("ppt", "as PPTX"),
        ("xlsx", "password"),
    ],
)
def test_old_and_encrypted_files_are_refused(read, suffix, cause):
    with pytest.raises(InputError, match=cause):
        read(suffix, b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600))


@pytest.mark.parametrize(
    ("name", "part"),
    [
        ("talk.pptx", "slide1.xml"),
        ("procedure.odt", "content.xml"),
        ("register.ods", "content.xml"),
    ],
)
def test_a_zip_bomb_is_refused(read, name, part):
    with zipfile.ZipFile(OFFICE / name) as old, zipfile.ZipFile(out := io.BytesIO(), "w", 8) as new:
        for each in old.namelist():
            new.writestr(each, old.read(each) + b" " * 3_000_000 * each.endswith(f"{part}"))
    with pytest.raises(InputError, match="200 times its packed size"):
        read(name.partition(".")[2], out.getvalue())


def test_a_cell_repeated_past_the_limit_is_refused_unread(read):
    cell = '<table-cell number-columns-repeated="9000"><p>a</p></table-cell>'
    table = f'<table><table-row number-rows-repeated="900000">{cell}</table-row></table>'
    with pytest.raises(InputError, match="limit of 200,000 paragraphs and cells"):
        read("odt", odt(table))


# Slides.


def box(shapes, text, left, top, width=4, height=0.8):
    shape = shapes.add_textbox(*map(Inches, (left, top, width, height)))
    shape.text_frame.text = text
    return shape


@pytest.fixture
def slide(read):
    """Read a deck with one slide, which `fill` has filled."""

    def slide(fill, layout=5):
        deck = pptx.Presentation()
        page = deck.slides.add_slide(deck.slide_layouts[layout])
        page.shapes.title.text = "Ladders"
        fill(page)
        deck.save(saved := io.BytesIO())
        return read("pptx", saved.getvalue())

    return slide


def test_columns_keep_their_lead_ins(slide):
    def fill(page):
        box(page.shapes, "- lean out;\n- jump.", 5, 3.5)
        box(page.shapes, "Report every fall at once.", 0.5, 6, width=9)
        box(page.shapes, "- tie the top;\n- face it.", 0.5, 3.5)
        box(page.shapes, "You must not:", 5, 2.5)
        box(page.shapes.add_group_shape().shapes, "You must:", 0.5, 2.52)

    assert text_of(slide(fill)) == (
        "You must:\n- tie the top;\n- face it.\n\nYou must not:\n- lean out;\n- jump.\n\n"
        "Report every fall at once."
    )


def test_a_bold_label_stays_with_its_list_and_a_count_is_no_clause(slide):
    def fill(page):
        page.shapes.title.text = "2 rules for ladders"
        page.placeholders[1].text, page.placeholders[2].text = "Never", "Lean out\nJump off"

    [passage] = slide(fill, layout=4).passages
    assert (passage.text, passage.section) == ("Never\n- Lean out\n- Jump off", None)


def test_labels_stay_beside_their_rules(slide):
    def fill(page):
        for row, text in enumerate(("Ladders shall be tied at the top.", "Rungs should be dry.")):
            box(page.shapes, text, 2, 2 + row, width=7)
            box(page.shapes, f"4.{row + 1}", 0.5, 2 + row, width=1)

    assert_sections(slide(fill), {"tied": "4.1", "dry": "4.2"})


def test_bullets_come_from_the_master_and_numbers_skip_struck_items(slide):
    def fill(page):
        frame = page.placeholders[1].text_frame
        frame.text = "Users shall check:\nthe feet;\nthe paint;\n\nthe rungs."
        for paragraph in frame.paragraphs[1:]:
            paragraph.level = 1
            space = paragraph._pPr.nsmap["a"]
            etree.SubElement(paragraph._pPr, f"{{{space}}}buAutoNum", type="romanLcParenBoth")
        frame.paragraphs[2].runs[0].font._rPr.set("strike", "dblStrike")

    passage = passage_of(slide(fill, layout=1), "rungs")
    assert passage.text == "- Users shall check:\n(i) the feet;\n(iii) the rungs."
    assert (passage.page, passage.headings) == (1, ("Ladders",))


def test_what_the_audience_does_not_see_is_left_out(slide):
    def fill(page):
        box(page.shapes, "Ladders shall be tied.", 1, 2)
        box(page.shapes, "Ladders may be loose.", 11, 2)
        box(page.shapes, "Rungs may be wet.", 1, 4)._element[0][0].set("hidden", "1")
        page.notes_slide.notes_text_frame.text = "You must smile."

    assert text_of(slide(fill)) == "Ladders shall be tied."


def test_a_slide_names_its_charts_and_pictures_of_text(slide):
    def fill(page):
        box(page.shapes, "Ladders shall be tied.", 1, 2)
        page.shapes.add_picture(picture("text"), 0, 0, Inches(5))
        page.shapes.add_picture(picture("logo"), 0, 0, Inches(5))
        (data := CategoryChartData()).categories = ["a"]
        data.add_series("b", [1])
        page.shapes.add_chart(XL_CHART_TYPE.PIE, 0, 0, 9, 9, data)

    assert [(each.page, each.reason) for each in slide(fill).unread] == [
        (1, "not read: a picture that may hold text"),
        (1, "not read: a chart"),
    ]


# OpenDocument. The reader ignores namespaces, so these files have none.

LISTS = """<list-style name="N">
<list-level-style-number level="1" num-format="1" start-value="4" num-suffix="."/>
<list-level-style-number level="2" num-format="1" display-levels="2"/></list-style>"""


def odt(body, styles=LISTS, **parts):
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.text")
        content = (
            f"<a><automatic-styles>{styles}</automatic-styles><body><text>{body}</text></body></a>"
        )
        for name, text in {"content.xml": content, **parts}.items():
            archive.writestr(name, text)
    return saved.getvalue()


def item(text, more=""):
    return f"<list-item {more}>{text if '<' in text else f'<p>{text}</p>'}</list-item>"


def test_lists_continue_restart_and_show_several_levels(read):
    def inner(text):
        return f"<list>{item(text)}</list>"

    body = (
        f'<list id="a" style-name="N">{item("<h>Pools</h>" + inner("Lanes shall be marked."))}'
        "</list><p>Some words between.</p>"
        f'<list continue-list="a" style-name="N">{item(inner("Steps shall be dry."))}'
        + item("<h>Saunas</h>" + inner("Stoves shall be fenced."), 'start-value="9"')
        + "</list>"
    )
    assert_sections(read("odt", odt(body)), {"Lanes": "4.1", "Steps": "4.2", "Stoves": "9.1"})


def test_hidden_parts_and_fields(read):
    styles = (
        '<style family="paragraph" name="A">'
        '<text-properties text-line-through-style="solid"/></style>'
        '<style family="paragraph" name="B" parent-style-name="A"/>'
        '<style family="text" name="C"><text-properties text-line-through-style="none"/></style>'
    )
    entries = "".join(f'<param name="Dropdown_ListEntry" value="{v}"/>' for v in ("may", "shall"))
    body = (
        '<tracked-changes><changed-region id="d"><deletion/></changed-region></tracked-changes>'
        "<table-of-content><index-body><p>OUT</p></index-body></table-of-content>"
        '<section display="none"><p>OUT</p></section>'
        '<p>OUT<hidden-paragraph is-hidden="true"/></p>'
        '<p style-name="B">OUT<span style-name="C">Gates shall be shut.</span></p>'
        f'<p>Doors <fieldmark type="x.FORMDROPDOWN">{entries}'
        '<param name="Dropdown_Selected" value="1"/></fieldmark> be'
        '<change-start change-id="d"/>OUT<change-end change-id="d"/><s/>shut by '
        '<hidden-text is-hidden="true">OUT</hidden-text><placeholder>name</placeholder>.</p>'
    )
    assert text_of(read("odt", odt(body, styles))) == (
        "Gates shall be shut.\n\nDoors shall be shut by _____."
    )


@pytest.mark.parametrize(("count", "page"), [(2, 2), (3, None)])
def test_pages_are_given_only_if_they_add_up(read, count, page):
    body = "<p>Gates shall be shut.</p><p><soft-page-break/>Doors shall be shut.</p>"
    meta = f'<a><meta><document-statistic page-count="{count}"/></meta></a>'
    assert span_of(read("odt", odt(body, **{"meta.xml": meta})), "Doors").page == page


def test_an_encrypted_opendocument_file_is_refused(read):
    with pytest.raises(InputError, match="encrypted with a password"):
        read("odt", odt("", **{"META-INF/manifest.xml": "<a><encryption-data/></a>"}))


@pytest.mark.parametrize(("is_filled", "is_on_top"), [(True, True), (True, False), (False, True)])
def test_a_shape_hides_the_text_behind_it(read, is_filled, is_on_top):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    old = box(shapes, "Trucks may speed.", 1, 2)
    cover = shapes.add_shape(1, *map(Inches, (0.9, 1.9, 5, 1)))
    cover.text = "Trucks shall stop."
    if not is_filled:
        cover.fill.background()
    if not is_on_top:
        cover.element.addnext(old.element)
    deck.save(saved := io.BytesIO())
    assert ("speed" not in text_of(read("pptx", saved.getvalue()))) == (is_filled and is_on_top)


@pytest.mark.parametrize(
    ("name", "part"), [("talk.pptx", "slides/slide"), ("register.xlsx", "sheet1.xml")]
)
def test_a_file_without_its_slides_or_a_sheet_is_broken(read, name, part):
    with zipfile.ZipFile(OFFICE / name) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for each in (each for each in old.namelist() if part not in each):
            new.writestr(each, old.read(each))
    with pytest.raises(InputError, match="broken"):
        read(name.partition(".")[2], out.getvalue())


def test_white_text_and_footers_of_an_open_document(read):
    styles = """<automatic-styles>
        <style family="text" name="white"><text-properties color="#ffffff"/></style>
        <style family="paragraph" name="red"><paragraph-properties background-color="#ff0000"/>
        </style>
        </automatic-styles><master-styles><master-page>
        <header><p>Superseded</p></header><footer><p>Copies must be signed.</p></footer>
        </master-page></master-styles>"""
    body = """<p>Gates shall <span style-name="white">not </span>be shut.</p>
        <p style-name="red"><span style-name="white">Dogs shall not enter.</span></p>"""
    with zipfile.ZipFile(out := io.BytesIO(odt(body)), "a") as archive:
        archive.writestr("styles.xml", f"<document-styles>{styles}</document-styles>")
    document = read("odt", out.getvalue())
    wanted = ["Copies must be signed.", "Gates shall be shut.", "Dogs shall not enter."]
    assert text_of(document).split("\n\n") == wanted
    assert ["stamped “SUPERSEDED”" in each.reason for each in document.unread] == [True]
