"""Open PDF and image files, and draw their pages.

PDFium is not thread-safe, even for different files. Every use of it in the process holds `PDFIUM`,
for one page at a time, and closes what it opened: the garbage collector would not take the lock.
"""

import io
import math
import re
import struct
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pypdfium2
from PIL import Image, ImageOps

from rcd_io.errors import InputError
from rcd_io.limits import refuse_above

PDFIUM = threading.RLock()
PIXELS = 80_000_000  # in one page of an image file; A3 at 600 dpi has 70 million
_IMAGE_FORMATS = ("PNG", "JPEG", "TIFF")
_IMAGE_START = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff|II\*\0|MM\0\*")
_IMAGE_ERRORS = (OSError, EOFError, SyntaxError, TypeError, ValueError, KeyError, struct.error)
_WIDTH, _MAX_HEIGHT = 1400, 4200  # of a page for display, in pixels


class BrokenPage(InputError):
    """One page cannot be opened, though others may be."""


def render_page(path: Path, page: int) -> bytes:
    """Return a PNG of a page (counted from 1) of a PDF or image file, as a viewer shows it."""
    try:
        with path.open("rb") as file:
            start = file.read(8)
    except OSError as error:
        raise InputError(f"{path.name}: {error.strerror}") from None
    if is_image(start):
        with open_image(path) as (source, count):
            _refuse_missing(page, count)
            picture = image_page(source, page)
        scale = _display_scale(*picture.size)
        size = (math.ceil(picture.width * scale), math.ceil(picture.height * scale))
        picture = picture.resize(size, reducing_gap=2)
    else:
        with open_pdf(path) as (source, count):
            _refuse_missing(page, count)
            with pdf_page(source, page) as sheet:
                picture = draw(sheet, _display_scale(*sheet.get_size()), annotations=True)
    picture.save(saved := io.BytesIO(), "PNG", compress_level=3)
    return saved.getvalue()


def _refuse_missing(page: int, count: int) -> None:
    if not 1 <= page <= count:
        raise InputError(f"no page {page}; the last page is {count}")


def _display_scale(width: float, height: float) -> float:
    return min(_WIDTH / max(width, 1), _MAX_HEIGHT / max(height, 1)) * (1 - 1e-9)


# PDF files.


@contextmanager
def open_pdf(path: Path) -> Iterator[tuple[Any, int]]:
    """Yield a pypdfium2 document and its number of pages. The lock is not held meanwhile."""
    with PDFIUM:
        try:
            source = pypdfium2.PdfDocument(path)
        except pypdfium2.PdfiumError as error:
            locked = re.search("password|security", str(error), re.IGNORECASE)
            raise InputError(
                "encrypted; save a copy without a password" if locked else "broken, or not a PDF"
            ) from None
        if source.get_formtype() == pypdfium2.raw.FORMTYPE_ACRO_FORM:
            source.init_forms()  # draws the values of fields that have no stored appearance
        count = len(source)
    try:
        yield source, count
    finally:
        with PDFIUM:
            source.close()


@contextmanager
def pdf_page(source: Any, number: int) -> Iterator[Any]:
    """Yield a pypdfium2 page, and hold the lock until it is closed."""
    with PDFIUM:
        try:
            sheet = source[number - 1]
        except pypdfium2.PdfiumError:
            raise BrokenPage(f"page {number} is broken") from None
        try:
            yield sheet
        finally:
            sheet.close()


def draw(
    sheet: Any,
    scale: float,
    margins: tuple[float, float, float, float] = (0, 0, 0, 0),
    *,
    annotations: bool = False,
) -> Image.Image:
    """Draw a PDF page without its left, bottom, right and top `margins`, which are in points."""
    bitmap = sheet.render(scale, crop=margins, draw_annots=annotations, may_draw_forms=annotations)
    try:
        return bitmap.to_pil().convert("RGB")
    finally:
        bitmap.close()


# Image files.


def is_image(start: bytes) -> bool:
    """Return whether these are the first bytes of a PNG, JPEG or TIFF file."""
    return bool(_IMAGE_START.match(start))


@contextmanager
def open_image(path: Path) -> Iterator[tuple[Image.Image, int]]:
    """Yield an image and its number of pages. Only a TIFF has several."""
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            source = Image.open(path, formats=_IMAGE_FORMATS)  # `image_page` has a lower limit
        count = getattr(source, "n_frames", 1) if source.format == "TIFF" else 1
    except Image.DecompressionBombError:
        raise InputError(f"more than the limit of {PIXELS:,} pixels") from None
    except _IMAGE_ERRORS:
        raise InputError("broken, or not a PNG, JPEG or TIFF image") from None
    with source:
        yield source, count


def image_page(source: Image.Image, number: int) -> Image.Image:
    """Return a page of an image file as a viewer shows it: turned as its tags say, on white."""
    try:
        source.seek(number - 1)
        refuse_above(source.width * source.height, PIXELS, "pixels")
        picture = ImageOps.exif_transpose(source)
        if picture.mode.startswith("I;16"):
            picture = picture.convert("I").point(lambda value: value / 256)
        if picture.has_transparency_data:
            paper = Image.new("RGBA", picture.size, "white")
            picture = Image.alpha_composite(paper, picture.convert("RGBA"))
        across, down = map(float, source.info.get("dpi", (1, 1)))
        if 0 < 1.5 * down < across < 3 * down:  # a fax has half as many rows as it shows
            picture = picture.resize((picture.width, round(picture.height * across / down)))
        return picture.convert("RGB")
    except InputError:
        raise
    except _IMAGE_ERRORS:
        raise BrokenPage(f"page {number} is broken") from None
