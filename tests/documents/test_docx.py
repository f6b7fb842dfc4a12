import io

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Inches
from PIL import Image

from tests.documents.places import assert_sections, passage_of, span_of, text_of

W = nsdecls("w")


def level(depth, kind, text, style=""):
    linked = f'<w:pStyle w:val="{style}"/>' if style else ""
    return (
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>{linked}'
        f'<w:lvlText w:val="{text}"/></w:lvl>'
    )


def numbered(name, depth=0):
    return f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{name}"/></w:numPr>'


def paragraph(text, style="", more=""):
    runs = text if text.startswith("<") else f"<w:r><w:t>{text}</w:t></w:r>"
    named = f'<w:pStyle w:val="{style}"/>' if style else ""
    return f"<w:p {W}><w:pPr>{named}{more}</w:pPr>{runs}</w:p>"


@pytest.fixture
def word(read):
    """Build and read a DOCX. List 91 numbers the clauses, 92 is lettered, and 93 restarts 92."""

    def word(*paragraphs, table=()):
        document = docx.Document()
        numbering = document.part.numbering_part.element
        clauses = level(0, "decimal", "%1", "Clause") + level(1, "decimal", "%1.%2", "Subclause")
        letters = level(0, "lowerLetter", "(%1)") + level(1, "lowerRoman", "(%2)")
        again = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
        for name, levels in ((91, clauses), (92, letters)):
            numbering.insert(
                0,
                parse_xml(f'<w:abstractNum {W} w:abstractNumId="{name}">{levels}</w:abstractNum>'),
            )
        for name, abstract, more in ((91, 91, ""), (92, 92, ""), (93, 92, again)):
            numbering.append(
                parse_xml(
                    f'<w:num {W} w:numId="{name}"><'
                    f'w:abstractNumId w:val="{abstract}"/>{more}</w:num>'
                )
            )
        for name, parent, more in (
            ("Clause", "Heading1", '<w:pPr><w:numPr><w:numId w:val="91"/></w:numPr></w:pPr>'),
            ("Subclause", "Heading2", '<w:pPr><w:numPr><w:numId w:val="91"/></w:numPr></w:pPr>'),
            ("Derived", "Subclause", ""),
            ("Secret", "Normal", "<w:rPr><w:vanish/></w:rPr>"),
            ("Note", "Normal", ""),
            ("toc1", "Normal", ""),
        ):
            document.styles.element.append(
                parse_xml(
                    f'<w:style {W} w:type="paragraph" w:styleId="{name}"><w:name w:val="{name}"/>'
                    f'<w:basedOn w:val="{parent}"/>{more}</w:style>'
                )
            )
        for source in paragraphs:
            document.element.body[-1].addprevious(parse_xml(source))
        if table:
            grid = document.add_table(len(table), len(table[0]))
            for row, texts in zip(grid.rows, table, strict=True):
                for cell, text in zip(row.cells, texts, strict=True):
                    cell.text = text
        document.sections[0].header.paragraphs[0].text = "HIDDEN"
        document.save(saved := io.BytesIO())
        return read("docx", saved.getvalue())

    return word


def test_automatic_numbers_with_inherited_styles_and_restarts(word):
    document = word(
        paragraph("Cranes HIDDEN 1", "toc1"),
        paragraph("Cranes", "Clause"),
        paragraph("The driver shall check:", "Subclause"),
        paragraph("the hook;", more=numbered(92)),
        paragraph("the wire for", more=numbered(92)),
        paragraph("rust.", more=numbered(92, 1)),
        paragraph("Loads shall not pass over people.", "Derived"),
        paragraph("Slings", "Clause"),
        paragraph("Preface", "Subclause", numbered(0)),
        paragraph("Care", "Subclause"),
        paragraph("A sling shall be:"),
        paragraph("tagged.", more=numbered(93)),
        paragraph("Tags may fade.", "Note"),
    )
    assert_sections(
        document, {"hook": "1.1(a)", "rust": "1.1(b)(i)", "people": "1.2", "tagged": "2.1(a)"}
    )
    assert passage_of(document, "rust").text.startswith(
        "1.1 The driver shall check:\n(a) the hook;"
    )
    assert span_of(document, "fade").informative
    assert "HIDDEN" not in text_of(document)


def test_tracked_changes_are_accepted_and_hidden_text_is_dropped(word):
    deleted = "<w:del><w:r><w:delText>HIDDEN</w:delText></w:r></w:del>"
    document = word(
        paragraph("Cranes", "Clause"),
        paragraph(deleted, "Subclause", "<w:rPr><w:del/></w:rPr>"),
        paragraph(
            f'<w:r><w:t xml:space="preserve">Hooks </w:t></w:r>{deleted}'
            "<w:moveFrom><w:r><w:t>HIDDEN</w:t></w:r></w:moveFrom>"
            '<w:ins><w:r><w:t xml:space="preserve">shall </w:t></w:r></w:ins>'
            "<w:r><w:rPr><w:vanish/></w:rPr><w:t>HIDDEN</w:t></w:r>"
            "<w:r><w:instrText>HIDDEN</w:instrText></w:r>"
            '<w:hyperlink><w:r><w:t xml:space="preserve">open </w:t></w:r></w:hyperlink>'
            '<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>5 mm.</w:t></w:r>',
            "Subclause",
        ),
        paragraph("HIDDEN", "Secret"),
    )
    assert text_of(document) == "1.1 Hooks shall open ≤5 mm."


def test_typed_headings_tables_and_pages(word):
    document = word(
        paragraph("<w:r><w:rPr><w:b/></w:rPr><w:t>4. Lifting</w:t></w:r>"),
        paragraph("Lifts shall be planned."),
        paragraph(
            "<w:r><w:lastRenderedPageBreak/><w:t>Plans shall be signed by the foreman.</w:t></w:r>"
        ),
        table=[("Req. ID", "Requirement"), ("LFT-02", "Tag lines should be used.")],
    )
    assert_sections(document, {"planned": "4", "Tag lines": "LFT-02"})
    assert [span_of(document, words).page for words in ("planned", "signed", "Tag")] == [1, 2, 2]


def test_a_superscript_does_not_change_a_number(word):
    def run(text, more=""):
        return f"<w:r><w:rPr>{more}</w:rPr><w:t>{text}</w:t></w:r>"

    up = '<w:vertAlign w:val="superscript"/>'
    formula = (
        f"<m:oMath {nsdecls('m')}><m:sSup><m:e><m:r><m:t>2</m:t></m:r></m:e>"
        "<m:sup><m:r><m:t>8</m:t></m:r></m:sup></m:sSup></m:oMath>"
    )
    runs = run("It shall be 10") + run("-", up) + run("12", up) + run(", or ") + formula
    assert text_of(word(paragraph(runs))) == "It shall be 10⁻¹², or 2⁸"


@pytest.mark.parametrize(
    ("inches", "own_page", "pages"),
    [(7, False, [1]), (4, True, [2]), (4, False, []), (1, True, [])],
)
def test_a_scanned_page_is_named(read, inches, own_page, pages):
    Image.new("L", (8, 8), 128).save(picture := io.BytesIO(), "png")
    document = docx.Document()
    document.add_paragraph("Gates shall be shut. " * 6)
    if own_page:
        document.add_page_break()
    document.add_picture(picture, Inches(inches))
    document.save(saved := io.BytesIO())
    assert [unread.page for unread in read("docx", saved.getvalue()).unread] == pages
