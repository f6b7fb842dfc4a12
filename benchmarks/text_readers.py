"""Compare a reader of HTML, MHTML, Markdown and text with ours: what it gets right, and its cost.

python benchmarks/text_readers.py docling SAVED DOCUMENTS benchmarks/cases/documents-dev.jsonl

SAVED is a folder with an expected.jsonl. The cases give anchors in DOCUMENTS. Install the other
readers yourself.
"""

import argparse
import json
import resource
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from office_readers import docling, markitdown, ours, plain

SUFFIXES = (".html", ".mhtml", ".md", ".txt")


def inscriptis(path: Path) -> str:
    """Inscriptis lays HTML out as text, and reads no other format."""
    from inscriptis import get_text

    if path.suffix != ".html":
        raise ValueError("not HTML")
    return get_text(path.read_text())


READERS = {each.__name__: each for each in (ours, docling, markitdown, inscriptis)}


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def text_of(read: Callable[[Path], str], path: Path) -> str:
    try:
        return plain(read(path))
    except Exception as error:
        print(f"  {path.name}: {type(error).__name__}")
        return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reader", choices=READERS)
    parser.add_argument("saved", type=Path)
    parser.add_argument("documents", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    arguments = parser.parse_args()
    read = READERS[arguments.reader]
    for case in rows_of(arguments.saved / "expected.jsonl"):
        if (path := arguments.saved / case["file"]).suffix in SUFFIXES:
            text = text_of(read, path)
            wrong = [each["text"] for each in case["must_have"] if plain(each["text"]) not in text]
            wrong += [f"not {words}" for words in case["must_not_have"] if plain(words) in text]
            print(f"{path.name}: {wrong or 'right'}")
    print(f"imports and small files: {time.process_time():.1f} s of processor time")
    rows = [row for cases in arguments.cases for row in rows_of(cases) if row.get("anchor")]
    for suffix in SUFFIXES:
        start = time.process_time()
        texts = {path.name: text_of(read, path) for path in arguments.documents.glob(f"*{suffix}")}
        seconds = time.process_time() - start
        found = [plain(r["anchor"]) in texts[r["document"]] for r in rows if r["document"] in texts]
        if found:
            print(f"{suffix}: {sum(found)}/{len(found)} anchors, in {seconds:.2f} s")
    print(f"peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main()
