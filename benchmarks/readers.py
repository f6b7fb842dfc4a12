"""Compare PDF readers on small files of hard kinds, and time them on an ordinary file.

A file is read right if its text has every phrase that it must have, unbroken, and none that it must
not. The other readers are no dependencies: install those that you name.

python benchmarks/readers.py CASES.jsonl ORDINARY.pdf [--readers NAME...]
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import pypdfium2

from rcd_io.errors import InputError
from rcd_io.rows import read_rows

Reader = Callable[[Path], str]


def ours() -> Reader:
    from sqa_prompts import read_document

    return lambda path: "\n".join(passage.text for passage in read_document(path).passages)


def docling() -> Reader:
    from docling.document_converter import DocumentConverter

    converter = DocumentConverter()
    return lambda path: converter.convert(path).document.export_to_text()


def docling_parse() -> Reader:
    """Docling's parser without its layout, table and OCR models."""
    from docling.datamodel.base_models import InputFormat
    from docling.document_converter import DocumentConverter, NativePdfFormatOption

    converter = DocumentConverter(format_options={InputFormat.PDF: NativePdfFormatOption()})
    return lambda path: converter.convert(path).document.export_to_text()


def pdfplumber() -> Reader:
    import pdfplumber

    def read(path: Path) -> str:
        with pdfplumber.open(path) as source:
            return "\n".join(page.extract_text(use_text_flow=True) for page in source.pages)

    return read


def liteparse() -> Reader:
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, quiet=True, output_format="markdown")
    return lambda path: parser.parse(path).text


READERS = {make.__name__: make for make in (ours, docling, docling_parse, pdfplumber, liteparse)}


def is_right(read: Reader, path: Path, wanted: list[str], unwanted: list[str]) -> bool:
    try:
        text = " ".join(read(path).split())
    except InputError:
        return False
    enough = all(text.count(phrase) >= wanted.count(phrase) for phrase in wanted)
    return enough and not any(phrase in text for phrase in unwanted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("ordinary", type=Path)
    parser.add_argument("--readers", nargs="+", choices=READERS, default=["ours"])
    arguments = parser.parse_args()
    cases = [row for row in read_rows(arguments.cases) if row.get("file").endswith(".pdf")]
    pages = len(pypdfium2.PdfDocument(arguments.ordinary))

    print("| reader | read right | pages a second of one core | misread |\n|---|---|---|---|")
    for name in arguments.readers:
        read = READERS[name]()
        wrong = [
            Path(case.get("file")).stem
            for case in cases
            if not is_right(
                read,
                arguments.cases.parent / case.get("file"),
                [phrase["text"] for phrase in case.get("must_have")],
                case.get("must_not_have") or [],
            )
        ]
        started = time.process_time()
        read(arguments.ordinary)
        speed = pages / (time.process_time() - started)
        right = f"{len(cases) - len(wrong)} of {len(cases)}"
        print(f"| {name} | {right} | {speed:.1f} | {', '.join(wrong)} |", flush=True)


if __name__ == "__main__":
    main()
