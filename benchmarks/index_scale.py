"""Measure indexing time, memory and the time of a warm search, as a collection grows tenfold.

python benchmarks/index_scale.py DOCUMENTS benchmarks/cases/documents-dev.jsonl

The copies are Markdown. Each has its own word in every sentence and heading, so that no vector is
shared. The default embedder has a fixed cost for each sentence, and would take most of an hour on a
CPU. So this embedder only averages MiniLM's word vectors, and the index's own costs show. With
--no-models, the vectors are random and nothing is reranked.
"""

import argparse
import json
import multiprocessing
import re
import resource
import tempfile
import time
import zlib
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from sqa_prompts.documents import Document, read_documents
from sqa_prompts.search import build_index, models

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
QUESTIONS = 8


def save_embedder(folder: Path) -> None:
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    whole = SentenceTransformer(MINILM)
    table = whole[0].auto_model.get_input_embeddings().weight.detach()
    SentenceTransformer(modules=[StaticEmbedding(whole.tokenizer, table)]).save(str(folder))


def write_copy(document: Document, copy: int, folder: Path) -> None:
    word, lines, headings = f"variant{chr(ord('a') + copy)}", [], None
    for passage in document.passages:
        if passage.headings != headings:
            lines.append(f"## {' '.join(passage.headings[-1:])} {word}")
            headings = passage.headings
        lines.append(re.sub(r"(?m)(?<=\w{3})(?=[.;:,]?$|\. )", f" {word}", passage.text))
    (folder / f"{word}-{Path(document.name).stem}.md").write_text("\n\n".join(lines))


def timed(name: str, work: Any, times: int = 1) -> dict[str, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return {f"{name}, s": wall / times, f"{name}, CPU s": cpu / times}


def random_vectors(name: str, texts: list[str]) -> np.ndarray:
    vectors = np.random.default_rng(zlib.crc32(texts[0].encode())).normal(size=(len(texts), 384))
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def measure(folder: Path, embedder: Path, questions: list[str]) -> dict[str, float]:
    searches = {"search with no reranker": False, "search": True}
    if not embedder.exists():
        models.embed = random_vectors
        del searches["search"]
    models.embed(str(embedder), ["Load the model before the timing starts."])
    out = folder.with_name(f"{folder.name}-index")
    figures = timed("indexing", lambda: build_index(folder, out, embedder=str(embedder)))
    figures["peak memory, MB"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    figures["on disk, MB"] = (out / "index.sqlite").stat().st_size / 1e6
    for name, reranker in searches.items():
        start = time.process_time()
        index = build_index(folder, out, reranker=reranker)
        figures["indexing again with no change, CPU s"] = time.process_time() - start
        index.search(questions[0])
        figures |= timed(name, lambda i=index: [i.search(q) for q in questions], len(questions))
    return figures | {"passages": sum(len(index.document(n).passages) for n in index.documents)}


def in_new_process(function: Any, *arguments: Any) -> Any:
    """Run `function` in a new process, so that its peak memory is measured separately."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("documents", type=Path)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--no-models", action="store_true")
    given = parser.parse_args()
    rows = [json.loads(line) for line in given.cases.read_text().splitlines()]
    questions = [row["question"] for row in rows if row["lang"] == "en"][:QUESTIONS]
    documents = [each for each in read_documents(given.documents) if isinstance(each, Document)]
    with tempfile.TemporaryDirectory() as scratch:
        embedder = Path(scratch, "embedder")
        if not given.no_models:
            in_new_process(save_embedder, embedder)
        figures = []
        for copies in (1, 10):
            (folder := Path(scratch, f"times-{copies}")).mkdir()
            for copy in range(copies):
                for document in documents:
                    write_copy(document, copy, folder)
            figures.append(in_new_process(measure, folder, embedder, questions))
    for name, once in figures[0].items():
        print(
            f"{name:36} {once:10.3f} {figures[1][name]:10.3f} {figures[1][name] / once:6.2f} times"
        )


if __name__ == "__main__":
    main()
