"""Measure how well documents are read.

A case is an anchor (a few words of a provision) with its clause number and force. The script counts
the anchors that are whole in one passage, and those with the right clause number and force.

python benchmarks/documents.py FOLDER CASES.jsonl... [--misses]
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from rcd_io.rows import read_rows
from sqa_prompts.documents import Document, read_documents
from sqa_prompts.forces import Lexicon, Sentence, read_sentences


def readings(document: Document, anchor: str) -> Iterator[tuple[str | None, tuple[str, ...]]]:
    """Yield the clause number and the forces at each place that has the whole anchor."""
    lexicon = Lexicon.load().with_meanings(document.meanings, capitals_only=document.capitals_only)
    words = re.compile(r"\s+".join(map(re.escape, anchor.split())))
    for passage in document.passages:
        for match in words.finditer(passage.text):
            sentences = read_sentences(passage.text, lexicon)
            sentence = next(s for s in sentences if s.end > match.start())
            yield passage.span_at(match.start()).section, forces_at(sentence, *match.span())


def forces_at(sentence: Sentence, start: int, end: int) -> tuple[str, ...]:
    """Return the force of a modal in the anchor, else of its clause, else of its sentence."""
    start, end = start - sentence.start, end - sentence.start
    within = [m for m in sentence.modals if m.start < end and m.end > start]
    around = [m for m in sentence.modals if m.clause[0] < end and m.clause[1] > start]
    return tuple(modal.force for modal in within or around)[:1] or sentence.forces[:1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--misses", action="store_true", help="print each row that is wrong")
    arguments = parser.parse_args()

    started = time.process_time()
    documents = {d.name: d for d in read_documents(arguments.folder) if isinstance(d, Document)}
    seconds = time.process_time() - started
    lengths = sorted(len(p.text.split()) for d in documents.values() for p in d.passages)
    print(f"{len(documents)} documents in {seconds:.1f} s of one core; {len(lengths):,} passages,")
    print(f"of {lengths[len(lengths) // 2]} words at the median and {lengths[-1]} at most\n")

    print("| cases | anchors | whole in a passage | clause number | force |\n|---|---|---|---|---|")
    for cases in arguments.cases:
        counts: Counter[str] = Counter()
        for row in read_rows(cases):
            if not (anchor := row.text("anchor")):
                continue
            found = list(readings(documents[row.get("document")], anchor))
            # A phrase may occur in several clauses; the label says which one is meant.
            meant = [reading for reading in found if reading[0] == row.text("section")]
            force = bool(found) and row.get("force") in (meant or found)[0][1]
            counts.update(rows=1, found=bool(found), section=bool(meant), force=force)
            if arguments.misses and not (meant and force):
                wanted = (row.get("id"), row.get("section"), row.get("force"))
                print("  miss:", *wanted, repr(anchor), "read as", found)
        shares = (f"{counts[key] / counts['rows']:.1%}" for key in ("found", "section", "force"))
        print(f"| {cases.name} | {counts['rows']} | {' | '.join(shares)} |")


if __name__ == "__main__":
    main()
