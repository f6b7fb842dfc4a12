"""Measure how often the search finds the governing provision, compared with three baselines.

python benchmarks/retrieval.py DOCUMENTS benchmarks/cases/documents-fresh.jsonl
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from math import log
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from rcd_io.text import read_text
from sqa_prompts.forces import Lexicon
from sqa_prompts.forces.relevance import read_passages
from sqa_prompts.search import Index, build_index, models
from sqa_prompts.search.words import parts_of

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
WINDOW_WORDS = 120
BASELINES = ("MiniLM", "BM25", "fused")


def plain_text(path: Path) -> str:
    """Extract the text with a general library, which knows nothing of clauses."""
    if path.suffix == ".pdf":
        import pypdfium2

        return "\n".join(
            page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)
        )
    if path.suffix == ".docx":
        import docx

        paragraphs = docx.Document(str(path)).element.body.xpath(".//w:p")
        return "\n".join(paragraph.text for paragraph in paragraphs)
    text = read_text(path)
    return re.sub(r"<[^<>]*>", " ", text) if path.suffix in (".html", ".xml") else text


def windows(text: str) -> list[tuple[int, int]]:
    words = [word.span() for word in re.finditer(r"\S+", text)]
    parts = [words[at : at + WINDOW_WORDS] for at in range(0, len(words), WINDOW_WORDS)]
    return [(part[0][0], part[-1][1]) for part in parts]


class Baselines:
    """MiniLM, BM25, and the two fused by reciprocal rank."""

    def __init__(self, texts: list[str]) -> None:
        self.vectors = models.embed(MINILM, texts)
        self.counts = [Counter(re.findall(r"\w+", text.lower())) for text in texts]
        lengths = np.array([counts.total() for counts in self.counts])
        self.damping = 1.5 * (0.25 + 0.75 * lengths / lengths.mean())

    def rank(self, question: str) -> dict[str, np.ndarray]:
        lexical = np.zeros(len(self.counts))
        for word in re.findall(r"\w+", question.lower()):
            counts = np.array([counts[word] for counts in self.counts])
            frequency = np.count_nonzero(counts)
            idf = log(1 + (len(counts) - frequency + 0.5) / (frequency + 0.5))
            lexical += idf * counts / (counts + self.damping)
        dense = self.vectors @ models.embed(MINILM, [question])[0]
        orders = [np.argsort(-scores, kind="stable") for scores in (dense, lexical)]
        fused = sum(1 / (61 + np.argsort(order)) for order in orders)
        return dict(zip(BASELINES, [*orders, np.argsort(-fused, kind="stable")], strict=True))


def holds(row: dict[str, Any], document: str, text: str) -> bool:
    """Return whether `text` holds the labelled provision, ignoring spacing and punctuation."""
    anchor, text = (re.sub(r"\W", "", each.lower()) for each in (row["anchor"], text))
    return document == row["document"] and anchor in text


def is_clause(row: dict[str, Any], section: str | None) -> bool:
    """Return whether `section` is the labelled clause or one of its subclauses."""
    wanted = parts_of(row["section"])
    return parts_of(section or "")[: len(wanted)] == wanted


def score(index: Index, row: dict[str, Any]) -> dict[str, bool]:
    """Score the hits and the citations of `Index.evidence`."""
    evidence = index.evidence(row["question"])
    kind = "answerable" if row["document"] else "unanswerable"
    form = "yes/no" if read_passages(row["question"], (), Lexicon.load()).polar else "open"
    marks = dict.fromkeys([f"{kind}: declined", f"{kind}: declined, {form}"], not evidence.found)
    sure = evidence.found and not evidence.alternatives
    marks[f"{kind}: answered with no alternatives"] = sure
    if not row["document"]:
        return marks
    right = [holds(row, hit.document, hit.text) for hit in evidence.hits]
    marks |= {"in the first 5 passages": any(right), "in the first passage": right[0]}
    marks[f"in the first 5 passages, {row['lang']}"] = any(right)
    if any(right):
        marks["that passage's clause"] = is_clause(row, evidence.hits[right.index(True)].section)
    cited = evidence.governing
    quoted = bool(cited and holds(row, cited.document, cited.quote))
    clause = bool(cited and cited.document == row["document"] and is_clause(row, cited.section))
    force = bool(cited and cited.force == row["force"])
    marks |= {"quoted, of all": quoted, "clause, of all": clause, "force, of all": force}
    if cited:
        shown = (cited, *evidence.exceptions, *evidence.conflicts, *evidence.alternatives)
        marks["in some citation, of those answered"] = any(
            holds(row, each.document, each.quote) for each in shown
        )
        marks |= {"quoted, of those answered": quoted, "force, of those answered": force}
        marks[f"quoted, of those with{' no' * sure} alternatives"] = quoted
    if quoted:
        marks |= {"clause, of those quoted": clause, "force, of those quoted": force}
    return marks


def score_candidates(index: Index, row: dict[str, Any]) -> tuple[dict[str, bool], int]:
    """Return where the provision is among the candidates, and how many words they have."""
    found = [(*each.provisions, *each.context) for each in index.candidates(row["question"])]
    right = [any(holds(row, c.document, c.quote) for c in cited) for cited in found]
    marks = {"candidates: in any": any(right), "candidates: in the first": any(right[:1])}
    marks["candidates: in the first 3"] = any(right[:3])
    marks |= {
        f"candidates: in any, {row[key]}": any(right) for key in ("lang", "kind") if key in row
    }
    return marks, sum(len(each.quote.split()) for cited in found for each in cited)


def score_baselines(folder: Path, rows: list[dict[str, Any]]) -> dict[str, list[bool]]:
    texts = {path.name: plain_text(path) for path in sorted(folder.iterdir())}
    parts = [(n, " ".join(t[a:b].split())) for n, t in texts.items() for a, b in windows(t)]
    baselines, marks = Baselines([text for _, text in parts]), defaultdict(list)
    for row in rows:
        for name, order in baselines.rank(row["question"]).items():
            right = [holds(row, *parts[at]) for at in order[:12]]
            marks[f"{name}: in the first 5 windows"].append(any(right[:5]))
            marks[f"{name}: in the first window"].append(right[0])
            marks[f"{name}: in the first 12, as many words as 5 full passages"].append(any(right))
    return marks


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--index", type=Path, help="keep the index here, for the next run")
    parser.add_argument("--candidates", action="store_true", help="measure only the candidates")
    parser.add_argument("--hits", action="store_true", help="measure only the hits and evidence")
    parser.add_argument("--no-reranker", action="store_true")
    given = parser.parse_args()
    rows = [json.loads(line) for file in given.cases for line in read_text(file).splitlines()]
    with tempfile.TemporaryDirectory() as scratch:
        index = build_index(given.documents, given.index or scratch, reranker=not given.no_reranker)
    marks = defaultdict(list)
    answerable, words = [row for row in rows if row["document"]], []
    for row in () if given.hits else answerable:
        found, count = score_candidates(index, row)
        words.append(count)
        for name, right in found.items():
            marks[name].append(right)
    if words:
        print(f"candidates have {np.mean(words):.0f} words on average, and {max(words)} at most")
    for row in () if given.candidates else rows:
        for name, right in score(index, row).items():
            marks[name].append(right)
    baselines = (
        {} if given.candidates or given.hits else score_baselines(given.documents, answerable)
    )
    for name, each in [*sorted(marks.items()), *baselines.items()]:
        low, high = binomtest(sum(each), len(each)).proportion_ci(method="wilson")
        print(f"{name:60} {np.mean(each):4.0%} ({low:.0%} to {high:.0%}) {sum(each)}/{len(each)}")


if __name__ == "__main__":
    main()
