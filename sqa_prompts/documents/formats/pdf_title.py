"""A PDF's title, from the look of its first page."""

import re

from sqa_prompts.documents.formats.pdf_columns import rows_of, text_of
from sqa_prompts.documents.formats.pdf_page import Word
from sqa_prompts.documents.markers import marker_of
from sqa_prompts.documents.words import pattern


def title_on(words: list[Word]) -> str:
    """The longest text in the largest type that has one like a title."""
    for size in sorted({round(word.size) for word in words}, reverse=True)[:3]:
        rows = rows_of([word for word in words if round(word.size) == size])
        titles = [""]
        for above, row in zip([None, *rows], rows, strict=False):
            if above and row[0].base - above[0].base > 1.6 * row[0].size:
                titles.append("")
            titles[-1] += f" {text_of(row)}"
        fitting = [title for title in map(str.strip, titles) if _is_title(title)]
        # In the type of the running text, only its first line can be the title.
        if any(len(title.split()) >= 40 for title in titles):
            return next((title for title in fitting if title == titles[0].strip()), "")
        if fitting or any(marker_of(title.strip()) for title in titles):
            return max(fitting, key=len, default="")
    return ""


def _is_title(text: str) -> bool:
    # A sentence, a label, or an entry of the contents.
    is_other = re.search(r"(?:\s[a-z\d]{3,}\.|:|\s\s\d+)$", text[-40:])
    fits = len(text.split()) < 25 and re.search(r"[^\W\d]{3}", text)
    return bool(fits and not (is_other or marker_of(text) or pattern("contents").fullmatch(text)))
