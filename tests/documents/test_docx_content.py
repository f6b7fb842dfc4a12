"""What Word shows, where the file stores something else: fields, fonts, equations and chunks."""

import io
import zipfile

import docx
import numpy as np
import pytest
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches
from PIL import Image, ImageDraw

from rcd_io.errors import InputError
from tests.documents.places import assert_sections, passage_of, span_of, text_of

SPACES = (
    f"{nsdecls('w', 'm', 'r', 'a', 'wp', 'dgm')} xmlns:o='urn:schemas-microsoft-com:office:office' "
    "xmlns:mc='http://schemas.openxmlformats.org/markup-compatibility/2006'"
)
LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
SYMBOL = '<w:rFonts w:ascii="Symbol" w:hAnsi="Symbol"/>'
UP = '<w:vertAlign w:val="superscript"/>'
NUMBERED = '<w:pStyle w:val="ListNumber"/>'


def run(text, look=""):
    return f'<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def para(content, look=""):
    return f"<w:p><w:pPr>{look}</w:pPr>{content if '<' in content else run(content)}</w:p>"


def rule(middle):
    return para(run("It shall be ") + middle + run(" today."))


def style(name, look, kind="character", more=""):
    return (
        f'<w:style w:type="{kind}" w:styleId="{name}" {more}><w:name w:val="{name}"/>'
        f"<w:rPr>{look}</w:rPr></w:style>"
    )


def docx_bytes(body, styles="", parts=(), change=lambda document: None):
    """Build a DOCX. Each of `parts` is (kind, file name, bytes); its link is named as its file."""
    document = docx.Document()
    for element in list(parse_xml(f"<w:body {SPACES}>{body}</w:body>")):
        document.element.body[-1].addprevious(element)
    document.styles.element.extend(parse_xml(f"<w:styles {SPACES}>{styles}</w:styles>"))
    for kind, name, data in parts:
        part = Part(PackURI(f"/word/{name}"), "application/xml", data, document.part.package)
        document.part.rels.add_relationship(f"{LINKS}/{kind}", part, name)
    change(document)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def rewritten(data, change):
    """Return a ZIP archive in which `change(name, bytes)` has replaced each part."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return out.getvalue()


@pytest.fixture
def word(read):
    return lambda *args, **more: read("docx", docx_bytes(*args, **more))


def field(code, result=None, form=""):
    def mark(kind, inside=""):
        return f'<w:r><w:fldChar w:fldCharType="{kind}">{inside}</w:fldChar></w:r>'

    code = code if "<" in code else f"<w:r><w:instrText>{code}</w:instrText></w:r>"
    shown = "" if result is None else mark("separate") + run(result)
    return mark("begin", form and f"<w:ffData>{form}</w:ffData>") + code + shown + mark("end")


def choices(setting):
    entries = "".join(f'<w:listEntry w:val="{word}"/>' for word in ("red", "green", "blue"))
    return f"<w:ddList>{setting}{entries}</w:ddList>"


def control(settings, content):
    return f"<w:sdt><w:sdtPr>{settings}</w:sdtPr><w:sdtContent>{content}</w:sdtContent></w:sdt>"


def math(content):
    return f"<m:oMath>{content}</m:oMath>"


def m(tag, settings="", **parts):
    inside = "".join(f"<m:{k}>{v if '<' in v else mr(v)}</m:{k}>" for k, v in parts.items())
    return f"<m:{tag}><m:{tag}Pr>{settings}</m:{tag}Pr>{inside}</m:{tag}>"


def mr(text, look=""):
    return f"<m:r><w:rPr>{look}</w:rPr><m:t>{text}</m:t></m:r>"


SHOWN = [
    (field("FORMDROPDOWN", form=choices("")), "red"),
    (field("FORMDROPDOWN", form=choices('<w:default w:val="1"/>')), "green"),
    (field("FORMDROPDOWN", "red", choices('<w:result w:val="2"/>')), "blue"),
    (field("FORMCHECKBOX", form="<w:checkBox><w:checked/></w:checkBox>"), "☒"),
    (field("FORMCHECKBOX", form='<w:checkBox><w:default w:val="1"/></w:checkBox>'), "☒"),
    (field("FORMCHECKBOX", form='<w:checkBox><w:checked w:val="0"/></w:checkBox>'), "☐"),
    (field("FORMTEXT", "\u2002" * 5, "<w:textInput/>"), "_____"),
    (field("MACROBUTTON NoMacro [type here]"), "_____"),
    (field(field("MERGEFIELD site", "north") + run("= north"), "5 m"), "5 m"),
    (field(r'SYMBOL 163 \f "Symbol" \s 10') + field('XE "limit"'), "≤"),
    (field(r"EQ \f(3,4)"), "3/4"),
    (control("<w:showingPlcHdr/>", run("Choose an item.")), "_____"),
    (control('<w:comboBox><w:listItem w:value="red"/></w:comboBox>', run("blue")), "blue"),
    (run("£ 5 W", SYMBOL), "≤ 5 Ω"),
    (run("\uf0b3\uf06d", SYMBOL) + run("\uf0b0"), "≥µ°"),
    (run("m", '<w:rStyle w:val="Greek"/>'), "µ"),
    (run("m", '<w:rStyle w:val="Greek"/><w:rFonts w:ascii="Arial"/>'), "m"),
    (run("m", '<w:rFonts w:ascii="Segoe UI Symbol" w:cs="Symbol"/>'), "m"),
    ('<w:r><w:sym w:font="Symbol" w:char="F044"/><w:sym w:font="Symbol" w:char="B9"/></w:r>', "Δ≠"),
    (run("üûþŸ", '<w:rFonts w:ascii="Wingdings" w:hAnsi="Wingdings"/>'), "✓✗☑•"),
    ('<w:r><w:sym w:font="Wingdings 2" w:char="F04F"/></w:r>', "✗"),
    (run("5 m") + run("3", UP) + run("h") + run("-1", UP), "5 m³h⁻¹"),
    (run("60") + run("o", UP) + run("C on the 4") + run("th", UP), "60°C on the 4th"),
    (run("10") + run("2", '<w:vertAlign w:val="subscript"/>'), "10₂"),
    (
        "<w:r><w:t>re</w:t><w:noBreakHyphen/><w:t>te</w:t><w:softHyphen/><w:t>st</w:t></w:r>",
        "re-test",
    ),
    (run("re\u2011te\xadst"), "re-test"),
    (run("shut", "<w:caps/>"), "SHUT"),
    (run("open", '<w:color w:val="FFFFFF"/>') + run("shut"), "shut"),
    (run("shut", '<w:color w:val="FFFFFF"/><w:shd w:fill="000000"/>'), "shut"),
    (run("open", '<w:rStyle w:val="Gone"/>') + run("shut"), "shut"),
    (run("shut", '<w:rStyle w:val="Gone"/><w:strike w:val="0"/>'), "shut"),
    (run("shut", "<w:rPrChange><w:rPr><w:strike/></w:rPr></w:rPrChange>"), "shut"),
    (math(m("f", num="a+b", den="2h")), "(a+b)/(2h)"),
    (math(mr("1") + m("f", num="1", den="2")), "1 1/2"),
    (run("1") + math(m("f", num="1", den="2")), "1 1/2"),
    (math(m("f", num="1", den="2") + mr("h")), "(1/2)h"),
    (math(m("sSub", e="d", sub="max") + mr("≥") + m("sSup", e="10", sup="-3")), "d_max ≥ 10⁻³"),
    (math(m("sSup", e="x", sup="n+1")), "x^(n+1)"),
    (math(mr("0.5") + m("rad", deg="", e="h+1")), "0.5√(h+1)"),
    (math(m("rad", deg="3", e="V")), "∛(V)"),
    (math(m("d", '<m:begChr m:val="|"/><m:endChr m:val="|"/>', e="a-b")), "|a-b|"),
    (math(m("nary", '<m:chr m:val="∑"/>', sub="i", sup="n", e="𝑥")), "∑_i^n x"),
    (math(m("func", fName="sin", e="a")), "sin(a)"),
    (math(mr("9", "<w:strike/>") + f"<w:del>{mr('8')}</w:del>" + mr("7")), "7"),
]


def test_each_rule_reads_as_word_shows_it(word):
    styles = style("Greek", SYMBOL) + style("Gone", "<w:strike/>")
    document = word("".join(rule(stored) for stored, _ in SHOWN), styles)
    assert text_of(document).split("\n\n") == [f"It shall be {shown} today." for _, shown in SHOWN]
    assert document.unread == ()


def test_a_symbol_font_from_the_theme(read):
    data = docx_bytes(rule(run("m", '<w:rFonts w:asciiTheme="majorHAnsi"/>')))
    data = rewritten(
        data, lambda _, xml: xml.replace(b'typeface="Calibri"', b'typeface="Symbol"', 1)
    )
    assert text_of(read("docx", data)) == "It shall be µ today."


def test_text_is_struck_by_the_defaults_and_revived_by_a_second_style(word):
    def strike_all(document):
        [defaults] = document.styles.element.xpath("w:docDefaults/w:rPrDefault/w:rPr")
        defaults.append(parse_xml(f"<w:strike {SPACES}/>"))

    live = para(run("Gates shall be shut.", '<w:strike w:val="false"/>'))
    assert (
        text_of(word(para("It may be open.") + live, change=strike_all)) == "Gates shall be shut."
    )
    styles = style("Old", "<w:strike/>", "paragraph") + style("Kept", "<w:strike/>")
    both = run("It may be open.") + run("Gates shall be shut.", '<w:rStyle w:val="Kept"/>')
    assert text_of(word(para(both, '<w:pStyle w:val="Old"/>'), styles)) == "Gates shall be shut."


def test_a_struck_clause_keeps_its_number_and_a_moved_one_does_not(word):
    moved = f"<w:moveFrom>{run('Hooks shall be oiled every week.')}</w:moveFrom>"
    document = word(
        para(moved, f"{NUMBERED}<w:rPr><w:moveFrom/></w:rPr>")
        + para("Loads shall be weighed before lifting.", NUMBERED)
        + para(run("Loads may pass over people", "<w:strike/>") + run("."), NUMBERED)
        + para("The yard should be swept every day.")
        + para(moved.replace("From", "To"), NUMBERED)
    )
    assert_sections(document, {"weighed": "1", "oiled": "3"})
    assert "2." not in text_of(document)
    assert text_of(document).count("oiled") == 1


def test_a_deleted_paragraph_mark_joins_its_sentence(word):
    body = para("Visitors shall ", "<w:rPr><w:del/></w:rPr>") + para("not enter.")
    assert text_of(word(body + control("<w:showingPlcHdr/>", para("Click here.")))) == (
        "Visitors shall not enter."
    )


def test_a_bound_control_shows_its_value_and_not_its_stale_text(read):
    def bound(settings):
        binding = '<w:dataBinding w:xpath="/n:site[1]/n:limit[2]" w:storeItemID="{A}"/>'
        return rule(control(binding + settings, run("5") + run("0")))

    def with_store(name, xml):
        if name == "customXml/item1.xml":
            return b"<site><limit>1</limit><limit>20</limit></site>"
        return b'<item itemID="{a}"/>' if name == "customXml/itemProps1.xml" else xml

    entries = '<w:dropDownList><w:listItem w:value="20" w:displayText="low"/></w:dropDownList>'
    data = docx_bytes(bound("<w:text/><w:showingPlcHdr/>") + bound(entries))
    assert text_of(read("docx", rewritten(data, with_store))) == (
        "It shall be 20 today.\n\nIt shall be low today."
    )


def table(*rows):
    def cell(text):
        text, _, look = text.partition("|")
        return f"<w:tc><w:tcPr>{look}</w:tcPr>{para(text)}</w:tc>"

    body = (r if isinstance(r, str) else f"<w:tr>{''.join(map(cell, r))}</w:tr>" for r in rows)
    return f"<w:tbl>{''.join(body)}</w:tbl>"


def test_merged_cells_and_deleted_rows(word):
    wide, top, below = '|<w:gridSpan w:val="2"/>', '|<w:vMerge w:val="restart"/>', "|<w:vMerge/>"
    document = word(
        table(
            ["", "Gloves" + wide, "Shift" + top],
            ["", "Left", "Right", below],
            ["Welding", "yes" + wide, "day" + top],
            f"<w:tr><w:trPr><w:del/></w:trPr><w:tc>{para('Grinding')}</w:tc></w:tr>",
            ["Sweeping", "no", "yes", below],
            ["R9", run("Gloves may be left off.", "<w:strike/>"), "no", "night"],
        )
    )
    assert text_of(document).split("\n") == [
        "| Gloves Left | Gloves Right | Shift",
        "Welding | yes | yes | day",
        "Sweeping | no | yes | day",
    ]


@pytest.mark.parametrize("kind", ["footnote", "endnote"])
def test_only_an_exception_in_a_note_binds(word, kind):
    texts = ("This does not apply to the office.", "Hats were first worn in 1950.")
    notes = "".join(f'<w:{kind} w:id="{n}">{para(t)}</w:{kind}>' for n, t in enumerate(texts))
    marks = "".join(f'<w:r><w:{kind}Reference w:id="{n}"/></w:r>' for n in range(2))
    part = (f"{kind}s", f"{kind}s.xml", f"<w:{kind}s {SPACES}>{notes}</w:{kind}s>".encode())
    document = word(para(run("4.1 Hats shall be worn.") + marks), parts=[part])
    assert passage_of(document, "office").text == f"4.1 Hats shall be worn.\n\n{texts[0]}"
    assert [span_of(document, word).informative for word in ("office", "1950")] == [False, True]


SENTENCE = "Spoil shall be 1 m from the édge."
PAGE = f"<html><body><p>{SENTENCE}</p><p><s>It may be near.</s></p></body></html>"
CHUNKS = {
    "a.html": PAGE.encode(),
    "b.dat": PAGE.encode("utf-16"),
    "a.mht": (
        'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="x"\r\n\r\n--x\r\n'
        f'Content-Type: text/html; charset="utf-8"\r\n\r\n{PAGE}\r\n--x--\r\n'
    ).encode(),
    "a.txt": SENTENCE.encode(),
    "a.docx": docx_bytes(para(SENTENCE)),
}


@pytest.mark.parametrize("name", CHUNKS)
def test_an_embedded_chunk_is_read_in_its_place(word, name):
    body = para("Trenches shall be shored.") + f'<w:altChunk r:id="{name}"/>' + para("Go home.")
    document = word(body, parts=[("aFChunk", name, CHUNKS[name])])
    assert text_of(document) == f"Trenches shall be shored.\n\n{SENTENCE}\n\nGo home."


def test_chunks_inside_chunks_are_limited(read):
    data = docx_bytes(para(SENTENCE))
    for _ in range(5):
        data = docx_bytes('<w:altChunk r:id="a.docx"/>', parts=[("aFChunk", "a.docx", data)])
    with pytest.raises(InputError, match="limit of 4 documents inside each other"):
        read("docx", data)


def test_a_text_box_is_read_once_and_smartart_as_a_list(word):
    box = f"<w:txbxContent>{para('Nobody shall smoke.')}</w:txbxContent>"
    forms = f"<mc:Choice><w:drawing>{box}</w:drawing></mc:Choice><mc:Fallback><w:pict>{box}</w:pict></mc:Fallback>"  # noqa: E501
    points = '<dgm:pt modelId="0" type="doc"/>' + "".join(
        f'<dgm:pt modelId="{n}"><dgm:t><a:p><a:r><a:t>{text}</a:t></a:r></a:p></dgm:t></dgm:pt>'
        for n, text in ((2, "Lock it"), (1, "Stop it"))
    )
    links = "".join(f'<dgm:cxn srcId="0" destId="{n}" srcOrd="{n}"/>' for n in (2, 1))
    model = f"<dgm:ptLst>{points}</dgm:ptLst><dgm:cxnLst>{links}</dgm:cxnLst>"
    document = word(
        para(f"<w:r><mc:AlternateContent>{forms}</mc:AlternateContent></w:r>")
        + para(run("You shall:") + '<w:r><w:drawing><dgm:relIds r:dm="d.xml"/></w:drawing></w:r>'),
        parts=[
            ("diagramData", "d.xml", f"<dgm:dataModel {SPACES}>{model}</dgm:dataModel>".encode())
        ],
    )
    assert text_of(document) == "Nobody shall smoke.\n\nYou shall:\n- Stop it\n- Lock it"


@pytest.mark.parametrize(
    ("stored", "reason"),
    [
        (
            '<w:r><w:object><o:OLEObject ProgID="Equation.3"/></w:object></w:r>',
            "an equation in the",
        ),
        (
            '<w:r><w:object><o:OLEObject ProgID="Excel.Sheet.12"/></w:object></w:r>',
            "object (Excel)",
        ),
        ('<w:r><w:drawing><a:blip r:embed="x"/></w:drawing></w:r>', "a picture inside a rule"),
        (field("DOCPROPERTY Limit"), "a field with no saved result"),
        (run("\ue123"), "a character in a symbol font"),
    ],
)
def test_a_gap_in_a_rule_is_marked_and_named(word, stored, reason):
    document = word(rule(stored))
    assert text_of(document) in ("It shall be […] today.", "It shall be \ufffd today.")
    [unread] = document.unread
    assert reason in unread.reason
    assert unread.reason.endswith("after “It shall be”")


def test_embedded_rtf_is_named(word):
    chunk = ("aFChunk", "a.rtf", rb"{\rtf1 It may be open.}")
    [unread] = word(para("It shall be shut.") + '<w:altChunk r:id="a.rtf"/>', parts=[chunk]).unread
    assert "embedded RTF" in unread.reason


def picture(kind):
    image = Image.new("L", (600, 200), 255)
    draw = ImageDraw.Draw(image)
    if kind == "text":
        draw.multiline_text((9, 9), "Ladders shall be tied at the top.\n" * 4, font_size=24)
    elif kind == "logo":
        draw.ellipse((20, 40, 140, 160), 60)
        draw.text((170, 40), "ACME", font_size=110)
    else:
        image = Image.fromarray(np.random.default_rng(0).integers(0, 255, (200, 600), np.uint8))
    image.save(saved := io.BytesIO(), "png")
    return saved


@pytest.mark.parametrize(
    ("kind", "inches", "named"),
    [("text", 5, True), ("text", 1.5, False), ("logo", 5, False), ("photograph", 5, False)],
)
def test_only_a_picture_that_may_hold_rules_is_named(word, kind, inches, named):
    document = word(
        para("Gates shall be shut. " * 6),
        change=lambda document: document.add_picture(picture(kind), Inches(inches)),
    )
    assert ["a picture that may hold text" in each.reason for each in document.unread] == (
        [True] if named else []
    )


def strict(name, xml):
    for usual in (
        b"wordprocessingml",
        b"spreadsheetml",
        b"presentationml",
        b"drawingml",
        b"officeDocument",
    ):
        xml = xml.replace(
            b"schemas.openxmlformats.org/" + usual + b"/2006", b"purl.oclc.org/ooxml/" + usual
        )
    return xml


@pytest.mark.parametrize("suffix", ["docx", "docm", "dotx"])
def test_strict_files_templates_and_files_with_macros(read, suffix):
    data = rewritten(
        docx_bytes(para(run("5 ") + run("m", SYMBOL) + run("g shall do."), NUMBERED)), strict
    )
    assert text_of(read(suffix, data)) == "1. 5 µg shall do."


def test_a_sentence_with_a_paragraph_for_each_line(word):
    rows = [
        "1. In a strong wind the crane shall",
        "not lift more than",
        "2.5 tonnes on the long jib",
        "or hook.",
    ]
    assert text_of(word("".join(map(para, rows)))) == " ".join(rows)


@pytest.mark.parametrize(
    "rows",
    [
        ["Staff in the yard shall not", "smoke", "run"],
        ["Staff in the yard shall", "not smoke;", "wear boots."],
        ["Rules for the use of company devices", "iPads shall be locked."],
        ["If a gate is open", "(a) the guard on duty at the time", "shall shut it."],
    ],
)
def test_lists_and_titles_are_no_broken_sentence(word, rows):
    assert f"{rows[-2]} {rows[-1]}" not in text_of(word("".join(map(para, rows))))


def test_a_rule_in_a_footer_is_read_once_and_a_voiding_watermark_is_named(word):
    def margins(document):
        section = document.sections[0]
        section.footer.paragraphs[0].text = "7\tThis permit must not be lent."
        section.header.paragraphs[0].text = "This permit must not be lent."
        section.first_page_header.paragraphs[0].text = "An unused header shall not count."
        mark = '<w:pict><shape><textpath string="WITHDRAWN"/></shape></w:pict>'
        section.header.add_paragraph()._p.append(parse_xml(f"<w:r {SPACES}>{mark}</w:r>"))

    document = word(para("Gates shall be shut."), change=margins)
    assert text_of(document) == "This permit must not be lent.\n\nGates shall be shut."
    assert ["stamped “WITHDRAWN”" in each.reason for each in document.unread] == [True]
