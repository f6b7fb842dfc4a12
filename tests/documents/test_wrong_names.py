import io

import docx
import pytest

from rcd_io.errors import InputError
from tests.documents.pdfs import drawn, one_rule
from tests.documents.places import text_of

RULE = "Gates shall be shut."
PAGE = f"\ufeff\n<!DOCTYPE html>\n<html><body><p>{RULE}</p></body></html>"


def word():
    source = docx.Document()
    source.add_paragraph(RULE)
    source.save(saved := io.BytesIO())
    return saved.getvalue()


@pytest.mark.parametrize(
    ("content", "suffixes"),
    [
        (word, ["pdf", "doc", "txt", "docm"]),
        (lambda: b"\r\n" + drawn(one_rule), ["docx", "download"]),
        (lambda: PAGE, ["txt", "aspx", "doc"]),
        (lambda: f'<?xml version="1.0"?><rules><p>{RULE}</p></rules>', ["txt", "md"]),
        (lambda: RULE, ["2"]),
    ],
)
def test_the_content_decides_the_format(read, content, suffixes):
    assert [text_of(read(suffix, content())) for suffix in suffixes] == [RULE] * len(suffixes)


def test_text_named_html_keeps_its_paragraphs(read):
    document = read("html", f"1.1 {RULE}\n\n1.2 Gaps shall be < 5 mm.")
    assert [passage.section for passage in document.passages] == ["1.1", "1.2"]


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [("pdf", PAGE, "a web page"), ("txt", rf"{{\rtf1 {RULE}}}", "RTF files are not read")],
)
def test_a_misnamed_file_is_refused_with_its_real_format(read, suffix, content, cause):
    with pytest.raises(InputError, match=cause):
        read(suffix, content)
