"""Pictures of pages, and the use of PDFium from several threads."""

import io
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from PIL import Image

from rcd_io.errors import InputError
from sqa_prompts.documents import read_document
from sqa_prompts.documents.formats import pdf
from sqa_prompts.documents.formats.pages import PDFIUM, render_page
from tests.documents.pdfs import drawn, lines, one_rule


def rendered(path, page=1):
    return Image.open(io.BytesIO(render_page(path, page)), formats=["PNG"])


def test_a_page_is_drawn_as_displayed_with_its_form_values(tmp_path):
    def form(canvas):
        canvas.acroForm.textfield(value="3200", x=60, y=700, borderWidth=0, fillColor=None)

    (path := tmp_path / "a.pdf").write_bytes(drawn(form))
    assert rendered(path).size == (1400, 1981)
    assert rendered(path).convert("L").getextrema()[0] < 60
    path.write_bytes(drawn(one_rule, pagesize=(20, 14000)))
    assert rendered(path).height == 4200


def test_threads_share_pdfium_a_page_at_a_time(tmp_path, monkeypatch):
    (path := tmp_path / "a.pdf").write_bytes(drawn(*[lines(*["Gates shall be shut."] * 9)] * 8))
    load, free = pypdfium2.raw.FPDF_LoadPage, []

    def is_free():
        return PDFIUM.acquire(blocking=False) and not PDFIUM.release()

    def watched(*arguments):
        free.append(outside.submit(is_free).result())
        return load(*arguments)

    def between_pages(pieces, join=pdf.join_pieces):
        assert outside.submit(is_free).result()
        return join(pieces)

    with ThreadPoolExecutor(1) as outside, monkeypatch.context() as patch:
        patch.setattr(pypdfium2.raw, "FPDF_LoadPage", watched)
        patch.setattr(pdf, "join_pieces", between_pages)
        alone = [read_document(path), render_page(path, 2)]
    assert free == [False] * 9
    with ThreadPoolExecutor(6) as pool:
        jobs = [lambda: read_document(path), lambda: render_page(path, 2)] * 3
        assert list(pool.map(lambda job: job(), jobs)) == alone * 3


def test_each_page_of_a_tiff(tmp_path):
    pages = [Image.new("L", (70, 100), shade) for shade in (10, 200)]
    pages[0].save(path := tmp_path / "a.tif", save_all=True, append_images=pages[1:])
    assert (rendered(path, 2).size, rendered(path, 2).getpixel((9, 9))) == (
        (1400, 2000),
        (200,) * 3,
    )


@pytest.mark.parametrize(
    ("content", "page", "reason"),
    [
        (drawn(one_rule), 0, "no page 0"),
        (drawn(one_rule), 2, "no page 2; the last page is 1"),
        (b"Gates shall be shut.", 1, "not a PDF"),
        (b"\x89PNG\r\n\x1a\n and no more", 1, "broken"),
    ],
    ids=["zero", "beyond", "text", "cut"],
)
def test_a_page_that_cannot_be_drawn(tmp_path, content, page, reason):
    (path := tmp_path / "a.pdf").write_bytes(content)
    with pytest.raises(InputError, match=reason):
        render_page(path, page)
