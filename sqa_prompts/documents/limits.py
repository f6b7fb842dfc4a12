"""Limits on a document, well above real use; docs/files.md lists them."""

from rcd_io.limits import PACKING_RATIO as PACKING_RATIO
from rcd_io.limits import refuse_above as refuse_above
from rcd_io.limits import refuse_long_sentence as refuse_long_sentence

_MILLION = 1_000_000

PACKED_BYTES = 200 * _MILLION  # a PDF or a DOCX, which hold pictures too
TEXT_BYTES = 32 * _MILLION  # any other file
UNPACKED_BYTES = 64 * _MILLION  # one XML part of a DOCX
CHARACTERS = 16 * _MILLION  # of text
BLOCKS = 200_000  # paragraphs, list items and table cells
PAGES = 5_000
PAGE_CHARACTERS = 200_000
DEPTH = 200  # of elements
LIST_DEPTH = 12  # deeper items are read as if at this depth
TAGS = 3 * _MILLION  # in HTML or XML, opening and closing ones; in Markdown, its marks
PASSAGE_WORDS = 300
