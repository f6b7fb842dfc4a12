"""Helpers that make PDF files."""

import io

import pypdf
import pypdfium2
from pypdf.generic import read_object
from reportlab import platypus as flow
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

pdfmetrics.registerFont(TTFont("Vera", "Vera.ttf"))


def drawn(*pages, **options):
    canvas = Canvas(saved := io.BytesIO(), **options)
    for draw in pages:
        canvas.setFont("Helvetica", 10)
        draw(canvas)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def flowed(story):
    flow.SimpleDocTemplate(saved := io.BytesIO()).build(story)
    return saved.getvalue()


def one_rule(canvas):
    canvas.drawString(60, 700, "Gates shall be shut.")


def lines(*rows, top=760, left=60, step=22, font="Helvetica"):
    """Draw rows. Each is a text, (text, font, size), or (left text, right text)."""

    def draw(canvas):
        for at, row in enumerate(rows):
            text, *rest = (row,) if isinstance(row, str) else row
            canvas.setFont(*(rest if len(rest) == 2 else (font, 10)))
            canvas.drawString(left, top - step * at, text)
            if len(rest) == 1:
                canvas.drawRightString(530, top - step * at, rest[0])

    return draw


def ruled(canvas, rows, y):
    table = flow.Table(rows, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")])
    table.wrapOn(canvas, 400, 400)
    table.drawOn(canvas, 60, y)


def parsed(source):
    """Return the object that this PDF syntax stands for."""
    return read_object(io.BytesIO(f"{source} ".encode("latin-1")), None)


def edited(source, change):
    """Return the file after `change(writer, first page)`."""
    writer = pypdf.PdfWriter(clone_from=io.BytesIO(source))
    change(writer, writer.pages[0])
    writer.write(saved := io.BytesIO())
    return saved.getvalue()


def rendering(source, dpi):
    with pypdfium2.PdfDocument(source) as document:
        return document[0].render(dpi / 72).to_pil().convert("RGB")
