import io

import docx
import pytest

from rcd_io.errors import InputError
from tests.documents.places import text_of
from tests.documents.test_pdf import drawn, one_rule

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
        (lambda: f'<?xml version="1.0"?><rules><p>{RULE}</p></rules>', ["txt"]),
        (lambda: RULE, ["2"]),
    ],
)
def test_a_file_is_read_as_what_it_is(read, content, suffixes):
    assert [text_of(read(suffix, content())) for suffix in suffixes] == [RULE] * len(suffixes)


@pytest.mark.parametrize(
    ("suffix", "content", "cause"),
    [("pdf", PAGE, "a web page"), ("txt", rf"{{\rtf1 {RULE}}}", "RTF files are not read")],
)
def test_what_it_is_is_named(read, suffix, content, cause):
    with pytest.raises(InputError, match=cause):
        read(suffix, content)
