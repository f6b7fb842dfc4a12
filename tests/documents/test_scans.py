"""Scans and pictures of text, read by the real OCR models."""

import io

import numpy as np
import pytest
from PIL import Image, ImageFilter
from pypdf.generic import NameObject
from reportlab.lib.utils import ImageReader

from rcd_io.errors import InputError
from sqa_prompts.documents.formats import read_content
from sqa_prompts.documents.formats.pdf import scans
from tests.documents.pdfs import drawn, edited, lines, one_rule, rendering, ruled
from tests.documents.places import assert_sections, span_of, text_of

pytestmark = [pytest.mark.model, pytest.mark.xdist_group("ocr")]

CARD = (320, 160)  # a small page is quick to read
RULE = "4.2 Gates shall not be left open for more than 15 minutes."
WRAPPED = ("4.2 Gates shall not be left open for more", "than 15 minutes.")


def card(*pages):
    return drawn(*pages, pagesize=CARD)


def printed(page=None, dpi=150):
    return rendering(card(page or lines(*WRAPPED, top=110, left=30, step=13)), dpi)


def worn(picture, angle=0):
    """Return the picture as a poor scanner gives it: crooked, blurred and grainy."""
    picture = picture.convert("L").rotate(angle, Image.BICUBIC, expand=True, fillcolor=255)
    grain = np.random.default_rng(0).normal(-12, 6, picture.size[::-1])
    pixels = np.asarray(picture.filter(ImageFilter.GaussianBlur(0.6))) + grain
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def scanned(picture, dpi=150):
    def page(canvas):
        canvas.setPageSize(size := [side * 72 / dpi for side in picture.size])
        canvas.drawImage(ImageReader(picture), 0, 0, *size)

    return page


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.fixture
def content(tmp_path):
    def content(source):
        (path := tmp_path / "a.pdf").write_bytes(source)
        return read_content(path)

    return content


@pytest.mark.parametrize("angle", [0, 4, 87, 180, 270])
def test_a_crooked_or_turned_scan(read, angle):
    document = read("pdf", drawn(scanned(worn(printed(), angle))))
    assert (text_of(document), document.unread) == (RULE, ())
    assert_sections(document, {"Gates": "4.2"})


def test_a_scan_among_text_pages_has_its_lines_in_place(content):
    def stamped(canvas):
        scanned(printed())(canvas)
        canvas.drawString(30, 5, "Copy for the gatehouse")

    found = content(drawn(one_rule, stamped, lambda canvas: None))
    assert (found.ocr, found.unread) == ({2}, [])
    box = dict(found.lines)[WRAPPED[0]]
    assert (box.page, box.left, box.top, box.right, box.bottom) == pytest.approx(
        (2, 30 / 320, 42 / 160, 207 / 320, 53 / 160), abs=0.02
    )


def test_two_columns_and_a_table_in_a_scan(read):
    def page(canvas):
        lines("Drivers shall switch off the", "engine at the gate.", top=135, left=20, step=13)(
            canvas
        )
        lines("Visitors should wait in the", "hut by the road.", top=135, left=170, step=13)(canvas)
        ruled(canvas, [["Quantity", "Limit"], ["Wind speed", "12 m/s"], ["Load", "500 kg"]], 30)

    text = text_of(read("pdf", drawn(scanned(worn(printed(page), -2)))))
    assert "Drivers shall switch off the engine at the gate." in text
    assert "Visitors should wait in the hut by the road." in text
    assert "Wind speed | 12 m/s" in text


def test_a_picture_of_text_on_a_text_page(content):
    def page(canvas):
        lines("4.1 Yards shall be lit.")(canvas)
        canvas.drawImage(ImageReader(printed()), 30, 580, *CARD)
        lines("4.3 Fences should be painted.", top=550)(canvas)

    found = content(drawn(page))
    assert [" ".join(b.text.split()) for b in found.blocks][1] == RULE
    assert (len(found.blocks), found.ocr) == (3, {1})


def test_a_value_that_is_a_picture_in_its_line(read):
    def page(canvas):
        value = rendering(drawn(lines("450 kg", top=3, left=1), pagesize=(33, 12)), 200)
        canvas.drawImage(ImageReader(value), 166, 757, 33, 12)
        lines("Loads shall not exceed")(canvas)
        lines("on any shelf.", left=202)(canvas)

    assert text_of(read("pdf", drawn(page))) == "Loads shall not exceed 450 kg on any shelf."


def test_struck_words_in_a_scan_are_left_out_and_named(read):
    def page(canvas):
        lines("Ladders shall be tested every twelve six months.", top=100, left=20)(canvas)
        left = 20 + canvas.stringWidth("Ladders shall be tested every ")
        canvas.line(left, 103, left + canvas.stringWidth("twelve"), 103)

    document = read("pdf", drawn(scanned(printed(page))))
    assert text_of(document) == "Ladders shall be tested every six months."
    assert "struck" in document.unread[0].reason


@pytest.mark.parametrize("blur", [3, 4, 6])
def test_a_smudged_line_names_its_page(read, blur):
    picture = printed(lines(RULE, "Loads shall not exceed 3865 kg.", top=110, left=20, step=50))
    area = (0, 170, 660, 240)
    picture.paste(picture.crop(area).filter(ImageFilter.GaussianBlur(blur)), area)
    document = read("pdf", drawn(scanned(picture)))
    assert RULE in text_of(document)
    assert "Loads shall not exceed 3865 kg" in text_of(document) or document.unread[0].page == 1


def test_a_picture_without_text_is_named_and_a_blank_scan_is_not(read):
    pages = [scanned(Image.new("L", (200, 200), shade)) for shade in (128, 250)]
    assert [u.page for u in read("pdf", drawn(one_rule, *pages)).unread] == [2]
    with pytest.raises(InputError, match="OCR finds no text"):
        read("pdf", drawn(pages[0]))


def test_a_picture_that_cannot_be_decoded_is_named(read):
    def spoil(writer, _):
        (picture,) = writer.pages[1]["/Resources"]["/XObject"].values()
        picture.get_object()[NameObject("/Filter")] = NameObject("/JPXDecode")

    source = edited(drawn(one_rule, scanned(worn(printed()))), spoil)
    assert [unread.page for unread in read("pdf", source).unread] == [2]


def test_image_files(read):
    turned = Image.Exif()
    turned[0x0112] = 6
    clear = Image.new("RGBA", printed().size)
    clear.putalpha(printed().convert("L").point(lambda shade: 255 - shade))
    assert text_of(read("png", saved(clear, "PNG"))) == RULE
    sideways = saved(printed().rotate(90, expand=True), "JPEG", exif=turned)
    assert text_of(read("pdf", sideways)) == RULE  # known by its content
    second = printed(lines("4.3 Fences should be painted.", top=80, left=30), 200).convert(
        "1", dither=0
    )
    pages = saved(
        printed(dpi=200).convert("1", dither=0),
        "TIFF",
        save_all=True,
        append_images=[second],
        compression="group4",
    )
    assert span_of(read("tif", pages), "Fences should be painted.").page == 2


def test_a_font_that_names_no_letters(content):
    def unmap(writer, page):
        for font in page["/Resources"]["/Font"].values():
            font.get_object().pop("/ToUnicode", None)

    rule = "Türen müssen bis 15 Uhr schließen."
    found = content(edited(card(lines(rule, top=110, left=30, font="Vera")), unmap))
    assert ([" ".join(b.text.split()) for b in found.blocks], found.ocr) == ([rule], {1})


def test_too_many_scans_are_named_without_reading_them(read, monkeypatch):
    monkeypatch.setattr(scans, "SCANNED_PAGES", 2)
    pages = [scanned(Image.new("L", (8, 8), 128))] * 3
    assert ["limit" in u.reason for u in read("pdf", drawn(one_rule, *pages)).unread] == [True] * 3
    with pytest.raises(InputError, match="limit"):
        read("pdf", drawn(*pages))


def test_a_long_scan_shows_progress(read, capsys):
    read("pdf", drawn(one_rule, *[scanned(Image.new("L", (8, 8), 255))] * 3))
    assert "OCR of rules.pdf: 3/3" in capsys.readouterr().err
