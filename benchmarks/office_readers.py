"""Compare a reader of office files with ours: what it gets right, its clause numbers, its time.

python benchmarks/office_readers.py docling CASES... --numbered long.docx

Each of CASES is a folder with an expected.jsonl. Install the other readers yourself.
"""

import argparse
import json
import re
import resource
import time
import unicodedata
import zipfile
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from lxml import etree

SUFFIXES = (".docx", ".xlsx", ".odt", ".ods", ".pptx")


def ours(path: Path) -> str:
    from sqa_prompts.documents.formats import read_content

    return "\n".join(block.text for block in read_content(path).blocks)


@cache
def _converter() -> Any:
    from docling.document_converter import DocumentConverter

    return DocumentConverter()


def docling(path: Path) -> str:
    return _converter().convert(path).document.export_to_markdown()


def markitdown(path: Path) -> str:
    """MarkItDown reads with mammoth, python-pptx, and pandas with openpyxl."""
    from markitdown import MarkItDown

    return MarkItDown().convert(path).text_content


def single(path: Path) -> str:
    """Read with a library for the one format: docx2python, odfdo or python-calamine."""
    if path.suffix == ".docx":
        from docx2python import docx2python

        with docx2python(path, html=True) as document:
            return document.text
    if path.suffix == ".odt":
        from odfdo import Document

        return Document(path).to_markdown()
    from python_calamine import CalamineWorkbook, SheetVisibleEnum

    book = CalamineWorkbook.from_path(str(path))
    shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    rows = (row for name in shown for row in book.get_sheet_by_name(name).to_python())
    return "\n".join(" | ".join(map(str, row)) for row in rows)


READERS = {each.__name__: each for each in (ours, docling, markitdown, single)}


def plain(text: str) -> str:
    """Remove markup and spaces. A reader gets credit for marking struck text, and for LaTeX."""
    text = re.sub(r"~~.*?~~|<(s|del)>.*?</\1>", "", text)
    text = re.sub(r"<sup>(\d)</sup>|\^\{?(\d)\}?", lambda m: f"^{m[1] or m[2]}", text)
    text = re.sub("[³⁴⁵]", lambda m: f"^{unicodedata.digit(m[0])}", text)
    text = re.sub(r"\\frac\{(.*?)\}\{(.*?)\}", r"\1/\2", text)
    text = re.sub(r"\\leq?", "≤", text.replace("\\text", ""))
    text = re.sub(r"</?[a-z][^<>]*>|<!--.*?-->|(?m:^\s*(?:- )+)", "", text)
    return re.sub(r"[\s*_$\\{}()]", "", unicodedata.normalize("NFKC", text))


def score(read: Callable[[Path], str], folder: Path) -> None:
    """Print, for each format, how many of the expected and forbidden phrases are right."""
    results = defaultdict(list)
    for line in (folder / "expected.jsonl").read_text().splitlines():
        case = json.loads(line)
        if (path := folder / case["file"]).suffix not in SUFFIXES:
            continue
        try:
            text = plain(read(path))
        except Exception as error:
            print(f"  {path.name}: {type(error).__name__}")
            continue
        checks = {e["text"]: plain(e["text"]) in text for e in case["must_have"]}
        checks |= {f"not {words}": plain(words) not in text for words in case["must_not_have"]}
        results[path.suffix] += checks.values()
        if wrong := [words for words, right in checks.items() if not right]:
            print(f"  {path.name}: {wrong}")
    print(folder.name, {suffix: f"{sum(each)}/{len(each)}" for suffix, each in results.items()})


def contents(path: Path) -> list[str]:
    """Return the numbered entries of the table of contents, which Word itself wrote."""
    with zipfile.ZipFile(path) as archive:
        root = etree.fromstring(archive.read("word/document.xml"))
    entries = root.xpath("//*[*/*[local-name()='pStyle'][starts-with(@*, 'TOC')]]")
    texts = [[t.text or "" for t in entry.iter("{*}t")] for entry in entries]
    return ["".join(parts[:-1]) for parts in texts if parts and parts[0][:1].isdigit()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--numbered", type=Path, help="a DOCX with a table of contents")
    arguments = parser.parse_args()
    read = READERS[arguments.reader]
    for folder in arguments.cases:
        score(read, folder)
    if arguments.numbered:
        start = time.process_time()
        text = read(arguments.numbered)
        seconds = time.process_time() - start
        lines = {plain(line).lstrip("#") for line in text.splitlines()}
        entries = contents(arguments.numbered)
        right = sum(plain(entry) in lines for entry in entries)
        print(f"numbered headings: {right}/{len(entries)}, in {seconds:.1f} s of processor time")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
