"""What a person sees on a PDF page: strikes, hidden text, watermarks, forms and fonts."""

import random

import pytest
from pypdf.generic import NameObject
from reportlab import platypus as flow
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics

from sqa_prompts.documents.formats import read_content
from tests.documents.pdfs import drawn, edited, flowed, lines, parsed, rendering, ruled
from tests.documents.places import passage_of, text_of
from tests.documents.test_pdf import BODY, GREY

AMENDED = "Ladders shall be tested every twelve six months."
LIVE = "Ladders shall be tested every six months."
RULES = (
    "1.1 Operators shall check the brakes and the horn of a lift truck at the start of every",
    "shift, and shall write the result in the log.",
    "1.2 Passengers shall not ride on the forks or on the counterweight, even for a short way.",
)
JOINED = f"{RULES[0]} {RULES[1]}\n\n{RULES[2]}"


def place(part, text=AMENDED):
    """Return the left and right of a part of a text that `lines` draws."""
    left = 60 + pdfmetrics.stringWidth(text[: text.index(part)], "Helvetica", 10)
    return left, left + pdfmetrics.stringWidth(part, "Helvetica", 10)


def page(*parts):
    def draw(canvas):
        for part in parts:
            canvas.saveState()
            part(canvas)
            canvas.restoreState()

    return draw


def code(operators):
    return lambda canvas: canvas.addLiteral(operators)


def in_form(draw):
    def nested(canvas):
        canvas.beginForm("inner")
        canvas.translate(20, -30)
        draw(canvas)
        canvas.endForm()
        canvas.translate(-20, 30)
        canvas.doForm("inner")

    return nested


def turned(draw):
    def sideways(canvas):
        canvas.translate(830, 0)
        canvas.rotate(90)
        draw(canvas)

    return sideways


def annotated(source, *annotations):
    def add(writer, first):
        for annotation in annotations:
            writer.add_annotation(0, parsed(f"<< /Type /Annot {annotation} >>"))

    return edited(source, add)


A, B = place("twelve")
STRIKES = {
    "line": f"{A} 763 m {B} 763 l S",
    "rectangle": f"{A} 762.4 {B - A} .5 re f",
    "double": f".4 w {A} 762.2 m {B} 762.2 l {A} 763.8 m {B} 763.8 l S",
    "two rectangles": f"{A} 762.4 {B - A} .5 re 60 300 80 .5 re f",
    "in halves": f"{A} 763 m {A + 12} 763 l S {A + 12} 763 m {B + 2} 763 l S",
    "dots": " ".join(f"{A + 3 * n} 762.4 1.4 1.2 re f" for n in range(10)),
    "wave": f".5 w {A} 763 m {A + 9} 765 {B - 9} 761 {B} 763 c S",
    "hyphens": f"BT /F1 10 Tf {A} 760 Td (---------) Tj ET",
}


@pytest.mark.parametrize("strike", STRIKES)
@pytest.mark.parametrize("where", [page, in_form, turned])
def test_struck_words_are_left_out(read, strike, where):
    document = read("pdf", drawn(page(where(page(lines(AMENDED), code(STRIKES[strike]))))))
    assert (text_of(document), document.unread) == (LIVE, ())


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize(
    "mark",
    [
        f"/StrikeOut /QuadPoints [{A} 769 {B} 769 {A} 758 {B} 758]",
        "/StrikeOut",
        f"/Line /L [{A} 762 {B} 764]",
        f"/Ink /InkList [[{A} 762 {A + 9} 764 {B} 763]]",
    ],
)
def test_struck_by_an_annotation(read, mark, rotation):
    source = annotated(drawn(lines(AMENDED)), f"/Rect [{A} 758 {B} 769] /Subtype {mark}")
    assert text_of(read("pdf", edited(source, lambda _, first: first.rotate(rotation)))) == LIVE


@pytest.mark.parametrize(
    "mark",
    [
        f"{A} 758.6 m {B} 758.6 l S",
        f"{A} 768.5 m {B} 768.5 l S",
        f"1 1 0 rg {A} 757 {B - A} 12 re f",
        f"1 G {A} 763 m {B} 763 l S",
        "50 600 400 163 re S",
    ],
    ids=["underline", "overline", "highlight", "white line", "frame"],
)
def test_other_marks_strike_nothing(read, mark):
    source = drawn(page(code(mark), lines(AMENDED)))
    others = [f"/Rect [{A} 758 {B} 769] /Subtype /{kind}" for kind in ("Underline", "Highlight")]
    hidden = f"/Rect [{A} 758 {B} 769] /Subtype /StrikeOut /F 2"
    assert text_of(read("pdf", annotated(source, *others, hidden))) == AMENDED


@pytest.mark.parametrize("seed", range(4))
def test_any_letters_can_be_struck_and_the_sentence_stays_whole(read, seed):
    chance = random.Random(seed)
    words = ["".join(chance.choices("abdeghmnopru", k=chance.randint(2, 9))) for _ in range(90)]
    text = f"Staff shall {' '.join(words)} today."
    cuts = sorted(chance.sample(range(12, len(text) - 8), 6))
    parts = [text[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]
    marked = "".join(f"<strike>{p}</strike>" if at % 2 else p for at, p in enumerate(parts))
    style = BODY.clone("left", alignment=0)
    (passage,) = read("pdf", flowed([flow.Paragraph(marked, style)])).passages
    assert "".join(passage.text.split()) == "".join("".join(parts[::2]).split())
    assert "\n" not in passage.text


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (lambda: drawn(page(lines(*RULES * 3, step=12), code("60 660 m 430 770 l S"))), "struck"),
        (
            lambda: annotated(
                drawn(lines(AMENDED)), "/Subtype /Caret /Rect [90 755 96 762] /Contents (not)"
            ),
            "inserts words",
        ),
        (lambda: drawn(page(lines(AMENDED), code(f"{A} 757 {B - A} 12 re f"))), "blacked out"),
        (lambda: drawn(page(lines(AMENDED), code(f"1 g {A + 15} 757 99 12 re f"))), "covered"),
    ],
)
def test_marks_that_cannot_be_read_name_their_page(read, source, reason):
    (unread,) = read("pdf", source()).unread
    assert unread.page == 1 and reason in unread.reason


# Hidden text.

OLD = "BT /F1 10 Tf 60 760 Td (Gates may stay open all night.) Tj ET"
HIDDEN = {
    "white": f"1 g {OLD}",
    "nearly white": f".98 g {OLD}",
    "white on a white box": f"1 g 50 700 300 100 re f {OLD}",
    "blue on blue": f".6 .8 1 rg 50 700 300 100 re f {OLD}",
    "invisible": f"3 Tr {OLD}",
    "covered": f"{OLD} 1 g 58 756 200 14 re f",
    "clipped": f"0 0 500 100 re W n {OLD}",
    "tiny": OLD.replace("10 Tf", "1 Tf"),
    "off the page": OLD.replace("60 760", "60 900"),
}


@pytest.mark.parametrize("hidden", HIDDEN)
@pytest.mark.parametrize("top", [760, 720], ids=["written over", "apart"])
@pytest.mark.parametrize("where", [page, in_form])
def test_hidden_text_is_not_read(read, hidden, top, where):
    source = drawn(page(where(page(code(HIDDEN[hidden]), lines("Gates shall be shut.", top=top)))))
    document = read("pdf", source)
    assert (text_of(document), document.unread) == ("Gates shall be shut.", ())


def test_text_that_is_covered_and_typed_again_is_read(read):
    source = drawn(page(lines(LIVE), code("1 g 50 750 300 30 re f"), lines(LIVE)))
    assert text_of(read("pdf", source)) == LIVE


def test_text_under_a_picture_or_outside_the_crop_box(read):
    def crop(_, first):
        first[NameObject("/CropBox")] = parsed("[40 500 500 800]")

    cover = lambda canvas: canvas.drawImage(GREY, 55, 750, 200, 25)  # noqa: E731
    source = drawn(page(code(OLD), cover, lines(LIVE, top=700), lines("Not this.", top=400)))
    assert text_of(read("pdf", edited(source, crop))) == LIVE


@pytest.mark.parametrize("state", ["ON", "OFF"])
def test_a_layer_is_read_if_it_is_on(read, state):
    def add_layer(writer, first):
        layer = writer._add_object(parsed("<< /Type /OCG /Name (Old) >>"))
        settings = parsed(f"<< /OCGs [] /D << /{state} [] >> >>")
        for listed in (settings["/OCGs"], settings["/D"][f"/{state}"]):
            listed.append(layer)
        writer.root_object[NameObject("/OCProperties")] = settings
        first["/Resources"][NameObject("/Properties")] = parsed("<< >>")
        first["/Resources"]["/Properties"][NameObject("/L")] = layer

    layer = code(f"/OC /L BDC {OLD.replace('760', '700')} {STRIKES['line']} EMC")
    text = text_of(read("pdf", edited(drawn(page(layer, lines(AMENDED))), add_layer)))
    assert text == (f"{LIVE}\n\nGates may stay open all night." if state == "ON" else AMENDED)


def test_light_text_on_a_dark_ground_and_grey_text_are_read(read):
    white = "0 0 .4 rg 50 690 300 30 re f 1 g BT /F1 10 Tf 60 700 Td (Keep clear, always.) Tj ET"
    grey = ".6 g BT /F1 10 Tf 60 650 Td (Wear gloves.) Tj ET"
    text = text_of(read("pdf", drawn(page(lines(LIVE), code(white), code(grey)))))
    assert text == f"{LIVE}\n\nKeep clear, always.\n\nWear gloves."


@pytest.mark.parametrize("skew", [0, 2])
def test_a_text_layer_over_a_scan_is_read_as_ocr(tmp_path, skew):
    def text(canvas):
        canvas.rotate(skew)
        lines(*RULES, step=13)(canvas)

    picture = ImageReader(rendering(drawn(text), 50))
    scan = page(
        lambda canvas: canvas.drawImage(picture, 0, 0, 595, 842),
        page(lambda c: (code("3 Tr")(c), text(c))),
    )
    blank = page(lambda canvas: canvas.drawImage(GREY, 0, 0, 595, 842), code(f"3 Tr {OLD}"))
    (path := tmp_path / "a.pdf").write_bytes(drawn(scan, blank))
    content = read_content(path)
    assert [text for text, _ in content.lines] == list(RULES)
    assert (content.ocr, [number for number, _ in content.unread]) == ({1}, [2])


@pytest.mark.parametrize("shift", [0.3, 0.6])
@pytest.mark.parametrize("piece", [1, 99])
def test_text_printed_twice_is_read_once(read, shift, piece):
    def twice(canvas):
        for at in range(0, len(LIVE), piece):
            for offset in (0, shift):
                left = 60 + offset + canvas.stringWidth(LIVE[:at])
                canvas.drawString(left, 760 - offset, LIVE[at : at + piece])

    assert text_of(read("pdf", drawn(twice))) == LIVE


# Watermarks.


def mark(text, size, *places, angle=0, grey=0, alpha=1, colour=None):
    def draw(canvas):
        canvas.setFillColorRGB(*(colour or [grey] * 3), alpha=alpha)
        for x, y in places:
            canvas.saveState()
            canvas.translate(x, y)
            canvas.rotate(angle)
            canvas.setFont("Helvetica", size)
            canvas.drawString(0, 0, text)
            canvas.restoreState()

    return draw


TILES = [(x, y) for x in range(20, 560, 140) for y in range(46, 820, 50)]
WATERMARKS = {
    "diagonal": mark("DRAFT COPY", 60, (90, 600), angle=40, grey=0.8),
    "dark and diagonal": mark("COPY", 40, (90, 730), angle=20, colour=(1, 0, 0)),
    "tiled and diagonal": mark("Do not copy this", 9, *TILES, angle=30),
    "tiled": mark("Internal use only", 10, *TILES, grey=0.6),
    "translucent": mark("Internal use only", 10, (90, 747), alpha=0.3),
    "pale and large": mark("CONFIDENTIAL", 60, (70, 735), grey=0.85),
    "pale and alone": mark("CONFIDENTIAL", 50, (70, 400), grey=0.6),
    "a red stamp": mark("UNCONTROLLED COPY", 22, (100, 745), colour=(1, 0, 0)),
    "upwards": mark("SAMPLE ONLY", 70, (300, 300), angle=90, grey=0.7),
    "up the edge": mark("Licensed to one reader at Acme Ltd", 8, (20, 300), angle=90),
    "artifact": code(
        "/Artifact << /Subtype /Watermark >> BDC BT /F1 40 Tf 90 400 Td (OLD COPY) Tj ET EMC"
    ),
}


@pytest.mark.parametrize("name", WATERMARKS)
@pytest.mark.parametrize("order", [1, -1], ids=["over", "under"])
def test_a_watermark_is_no_part_of_the_text(read, name, order):
    document = read("pdf", drawn(page(*[lines(*RULES, step=13), WATERMARKS[name]][::order])))
    assert (text_of(document), document.title, document.unread) == (JOINED, "rules", ())


def test_a_stamp_that_voids_the_page_is_named(read):
    plain = drawn(lines(*RULES, step=13))
    printed = drawn(page(lines(*RULES, step=13), mark("Void", 60, (90, 600), angle=30, grey=0.7)))
    added = annotated(plain, "/Subtype /Stamp /Name /SBVoid /Rect [90 600 300 700]")
    for document in (read("pdf", printed), read("pdf", added)):
        assert text_of(document) == JOINED
        assert ["stamped “VOID”" in each.reason for each in document.unread] == [True]
    warning = mark("Void if printed", 60, (90, 500), angle=30, grey=0.7)
    assert read("pdf", drawn(page(lines(*RULES), warning))).unread == ()


def test_a_paragraph_that_is_crossed_out_is_named(read):
    rules = lines(*RULES, step=13)
    ink = "/Subtype /Ink /Rect [50 720 450 780] /InkList [[60 772 250 750 440 728]]"
    printed = drawn(page(rules, code("60 772 m 260 728 l S")))
    for source in (printed, annotated(drawn(rules), ink)):
        assert ["struck out" in each.reason for each in read("pdf", source).unread] == [True]


def test_a_band_behind_words_is_no_strike(read):
    document = read("pdf", drawn(page(code("1 1 0 RG 24 w 40 763 m 550 763 l S"), lines(LIVE))))
    assert (text_of(document), document.unread) == (LIVE, ())


@pytest.mark.parametrize("look", [{"angle": 10}, {"grey": 0.6}], ids=["slanted", "grey"])
def test_a_rule_in_the_type_of_a_poster_is_no_watermark(read, look):
    sign = mark("Dogs must not", 40, (90, 500), **look), mark("be fed.", 40, (98, 455), **look)
    assert "Dogs must not be fed." in text_of(read("pdf", drawn(page(lines(*RULES), *sign))))


def test_a_pale_word_in_a_sentence_and_grey_values_in_a_table_are_text(read):
    rows = [["Item", "Test"], *([f"Pump {n}", "Not needed"] for n in range(20))]
    style = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("TEXTCOLOR", (1, 1), (1, -1), "#999999")]
    story = [flow.Paragraph('Gates shall <font color="#dddddd">never</font> be open.', BODY)]
    text = text_of(read("pdf", flowed([*story, flow.Table(rows, style=style)])))
    assert "Gates shall never be open." in text and text.count("Not needed") == 20


# Forms and text boxes.

FORM = "The load shall not exceed __________ kg at any time."
LEFT, RIGHT = place("__________", FORM)
FILLED = "The load shall not exceed 3200 kg at any time."
AT = {"x": LEFT, "y": 755, "width": RIGHT - LEFT, "height": 16, "fillColor": None, "fontSize": 9}


def without_appearances(writer, first):
    for annotation in first["/Annots"]:
        annotation.get_object().pop("/AP")


@pytest.mark.parametrize("stored", [True, False])
@pytest.mark.parametrize(
    "field",
    [
        lambda form: form.textfield(value="3200", **AT),
        lambda form: form.textfield(value="3200", maxlen=4, fieldFlags="comb", **AT),
        lambda form: form.choice(value="b", options=[("1500", "a"), ("3200", "b")], **AT),
        lambda form: form.listbox(value="3200", options=["1500", "3200"], **AT),
    ],
    ids=["text", "comb", "choice", "list"],
)
def test_a_form_value_is_read_in_its_sentence(read, field, stored):
    source = drawn(page(lines(FORM), lambda canvas: field(canvas.acroForm)))
    source = source if stored else edited(source, without_appearances)
    assert text_of(read("pdf", source)) == FILLED


@pytest.mark.parametrize("rotation", [0, 90])
def test_a_form_on_a_cropped_page(read, rotation):
    def crop(_, first):
        first.cropbox.lower_left, first.cropbox.upper_right = (30, 600), (500, 800)
        first.rotate(rotation)

    field = lambda canvas: canvas.acroForm.textfield(value="3200", **AT)  # noqa: E731
    source = drawn(page(lines(FORM), lines("Not this.", top=300), field))
    assert text_of(read("pdf", edited(source, crop))) == FILLED


def test_values_in_printed_boxes_make_no_table(read):
    text = "The load shall not exceed   3200   kg in   winter   weather."
    boxes = [place(value, text) for value in (" 3200 ", " winter ")]
    frames = code(" ".join(f"{left} 755 {right - left} 16 re S" for left, right in boxes))
    assert text_of(read("pdf", drawn(page(lines(text), frames)))) == " ".join(text.split())


def test_ticks_and_hidden_fields(read):
    def form(canvas):
        for y, is_on in ((758, True), (736, False)):
            canvas.acroForm.checkbox(x=60, y=y, size=10, checked=is_on)
        canvas.acroForm.textfield(value="HIDDEN", x=300, y=755, annotationFlags="hidden")
        lines("Gloves shall be worn.", "Boots shall be worn.", left=76)(canvas)

    assert text_of(read("pdf", drawn(form))).split() == (
        "☒ Gloves shall be worn. ☐ Boots shall be worn.".split()  # noqa: SIM905
    )


def test_typed_text_fills_its_blank_and_a_comment_stays_apart(read):
    box = "/Subtype /FreeText /DA (/Helv 10 Tf 0 g)"
    source = annotated(
        drawn(lines(FORM, *RULES, step=26)),
        f"{box} /Rect [{LEFT} 755 {RIGHT} 771] /Contents (3200)",
        f"{box} /Rect [520 700 590 745] /Contents (Ask the foreman about this one.)",
        "/Subtype /Text /Rect [300 700 320 720] /Contents (HIDDEN)",
    )
    document = read("pdf", source)
    assert passage_of(document, "load").text == FILLED
    assert f"{RULES[0]} {RULES[1]}" in text_of(document)
    assert "Ask the foreman about this one." in text_of(document)
    assert "HIDDEN" not in text_of(document)


# Fonts.


@pytest.mark.parametrize(
    ("source", "shown"),
    [
        ('50 <font face="Symbol">μ</font>g', "50 µg"),
        ('<font face="Symbol">≤</font> 5 <font face="Symbol">×</font> 2', "≤ 5 × 2"),
        ("5 m<super>3</super>", "5 m³"),
        ("$500<super>2</super>", "$500²"),
        ("40<super>o</super>C", "40°C"),
        ("the 4<super>th</super> mark of CO<sub>2</sub>", "the 4th mark of CO2"),
    ],
)
def test_signs_are_read_as_shown(read, source, shown):
    text = text_of(read("pdf", flowed([flow.Paragraph(f"It shall be {source} in all.", BODY)])))
    assert text.replace("μ", "µ") == f"It shall be {shown} in all."


@pytest.mark.parametrize(
    ("target", "name"),
    [("006D", "SymbolMT"), ("F06D", "SymbolMT"), ("006D", "OpenSymbol"), ("F06D", "F3")],
)
def test_the_symbol_font_with_a_misleading_map(read, target, name):
    def page(canvas):
        text = canvas.beginText(60, 700)
        for font, part in (("Helvetica", "Use 50 "), ("Vera", "m"), ("Helvetica", "g a day.")):
            text.setFont(font, 10)
            text.textOut(part)
        canvas.drawText(text)

    source = drawn(page, pageCompression=0).replace(b"<6D> <006D>", f"<6D> <{target}>".encode())
    source = source.replace(b"BitstreamVeraSans-Roman", name.encode().ljust(23))
    assert text_of(read("pdf", source)) == "Use 50 µg a day."


def test_glyphs_are_known_by_their_names(read):
    def name(_, first):
        font = first["/Resources"]["/Font"]["/F1"]
        font[NameObject("/Encoding")] = parsed(
            "<< /BaseEncoding /WinAnsiEncoding /Differences [9 /t_i 28 /f_f_i /T_h.liga] >>"
        )
        font[NameObject("/FirstChar")], font[NameObject("/Widths")] = (
            parsed(0),
            parsed(f"[{'500 ' * 128}]"),
        )

    source = drawn(code(r"BT /F1 10 Tf 60 700 Td (\035e o\034ce shall be \011dy.) Tj ET"))
    source = edited(source, name)
    assert text_of(read("pdf", source)) == "The office shall be tidy."


def test_white_words_are_struck_by_a_white_line(read):
    dark = code(f"0 0 .4 rg 50 750 300 30 re f 1 g 1 G {STRIKES['line']}")
    assert text_of(read("pdf", drawn(lambda c: (dark(c), lines(AMENDED)(c))))) == LIVE


def test_a_ruled_table_is_not_struck_by_its_lines(read):
    source = drawn(lambda canvas: ruled(canvas, [["Item", "Limit"], ["Wind", "12 m/s"]], 700))
    assert "Wind | 12 m/s" in text_of(read("pdf", source))
