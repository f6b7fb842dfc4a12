"""Time and memory of the office readers at one size and at ten times that size.

python benchmarks/office_scale.py --rules 2000
"""

import argparse
import resource
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from sqa_prompts.documents import read_document

SUFFIXES = (".docx", ".odt", ".pptx", ".xlsx", ".csv")
RULES_ON_A_SLIDE = 20


def write(path: Path, count: int) -> None:
    """Write a file of numbered rules."""
    import docx
    import pptx
    import xlsxwriter

    rules = [f"Valve {n * 7919 % 10007} shall be tested every {n % 90} days." for n in range(count)]
    rows = [("ID", "Requirement", "Owner"), *((f"V-{n}", r, "HSE") for n, r in enumerate(rules))]
    if path.suffix == ".docx":
        last = (document := docx.Document()).add_paragraph()
        for rule in rules:
            last.insert_paragraph_before(rule)._p.style = "ListNumber"
        document.save(str(path))
    elif path.suffix == ".odt":
        items = "".join(f"<list-item><p>{rule}</p></list-item>" for rule in rules)
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(
                "content.xml", f"<a><body><text><list>{items}</list></text></body></a>"
            )
    elif path.suffix == ".pptx":
        deck = pptx.Presentation()
        for start in range(0, count, RULES_ON_A_SLIDE):
            slide = deck.slides.add_slide(deck.slide_layouts[1])
            slide.placeholders[1].text = "\n".join(rules[start : start + RULES_ON_A_SLIDE])
        deck.save(str(path))
    elif path.suffix == ".xlsx":
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            for number, cells in enumerate(rows):
                sheet.write_row(number, 0, cells)
    else:
        path.write_text("\n".join(map(",".join, rows)))


def measure(small: Path, path: Path) -> tuple[float, float]:
    """Return the seconds and megabytes that `path` takes, once `small` has loaded the readers."""
    read_document(small)
    start, held = time.process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    read_document(path)
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - held
    return time.process_time() - start, added / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rules", type=int, default=2000)
    count = parser.parse_args().rules
    pool = ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1)
    with tempfile.TemporaryDirectory() as folder, pool:
        for suffix in SUFFIXES:
            paths = {size: Path(folder, f"{size}{suffix}") for size in (5, count, 10 * count)}
            for size, path in paths.items():
                pool.submit(write, path, size).result()
            small, *others = paths.values()
            results = [pool.submit(measure, small, path).result() for path in others]
            print(
                suffix, *(f"{seconds:.2f} s, {size:.0f} MB" for seconds, size in results), sep="\t"
            )


if __name__ == "__main__":
    main()
