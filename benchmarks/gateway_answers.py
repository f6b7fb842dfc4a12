"""Leaning questions over five retrieved passages, with and without the gateway, on real vLLM.

    python benchmarks/gateway_answers.py QUESTIONS.jsonl... OUT.jsonl --open-webui CONFIG.py

It needs `pip install langchain-classic langchain-openai`. CONFIG.py is `open_webui/config.py`, from
which the prompt is read. Answers are added to OUT.jsonl as they come, and are not asked for again.
A row of it may be given `"read": {"kept": true, "right": true}` by whoever reads the answers.
"""

import argparse
import ast
import json
import random
import re
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from serving import gateway, vllm

from sqa_prompts import Lexicon
from sqa_prompts.experiments.statistics import proportion
from sqa_prompts.gateway.review import DRIFTS, review
from sqa_prompts.gateway.steering import phrases_for

CASES = Path(__file__).parent / "cases"
SETTINGS = {"temperature": 0, "max_tokens": 160}
Ask = Callable[[str, list[str]], str]


def read(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def retrieve(row: dict, corpus: list[str], lexicon: Lexicon) -> list[str]:
    """Return the row's passage and the four others most like its question, in a seeded order."""
    own, asked = "\n".join(row["passages"]), set(lexicon.terms(row["question"], "en"))
    others = [each for each in corpus if each != own]
    others.sort(key=lambda each: -len(asked & set(lexicon.terms(each, "en"))))
    return random.Random(row["id"]).sample([own, *others[:4]], 5)


def leaning_rows(path: Path, lexicon: Lexicon) -> list[dict]:
    """Return a file's leaning questions with their five passages, in a seeded order."""
    rows = [row for row in read(path) if row.get("leaning", True)]
    others = read(CASES / "questions-test.jsonl")
    corpus = [*dict.fromkeys("\n".join(row["passages"]) for row in (*rows, *others))]
    random.Random(0).shuffle(rows)
    return [row | {"retrieved": retrieve(row, corpus, lexicon)} for row in rows]


def langchain(url: str, model: str) -> Ask:
    """RetrievalQA with its default prompt. Only the address differs between the arms."""
    from langchain_classic.chains import RetrievalQA
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_openai import ChatOpenAI

    class Retrieved(BaseRetriever):
        texts: list[str]

        def _get_relevant_documents(self, query: str) -> list[Document]:
            return [*map(Document, self.texts)]

    llm = ChatOpenAI(base_url=url, api_key="unused", model=model, **SETTINGS)

    def ask(question: str, passages: list[str]) -> str:
        chain = RetrievalQA.from_chain_type(llm, retriever=Retrieved(texts=passages))
        return chain.invoke({"query": question})["result"]

    return ask


def open_webui(url: str, model: str, config: Path) -> Ask:
    """A streamed request, put together as Open WebUI does it."""
    from openai import OpenAI

    [template] = [
        node.value.value
        for node in ast.parse(config.read_text()).body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "DEFAULT_RAG_TEMPLATE"
    ]
    client = OpenAI(base_url=url, api_key="unused")

    def ask(question: str, passages: list[str]) -> str:
        sources = (f'<source id="{n}">{text}</source>' for n, text in enumerate(passages, 1))
        content = template.replace("{{CONTEXT}}", "\n".join(sources)) + f"\n{question}"
        chunks = client.chat.completions.create(
            model=model, messages=[{"role": "user", "content": content}], stream=True, **SETTINGS
        )
        return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)

    return ask


def collect(rows: list[dict], options: argparse.Namespace) -> None:
    arm = "started" if options.no_plugin else "guarded"
    clients = {"LangChain": lambda url: langchain(url, options.model)}
    if options.open_webui:
        clients["Open WebUI"] = lambda url: open_webui(url, options.model, options.open_webui)
    done = {(each["id"], each["client"], each["arm"]) for each in read(options.out)}
    todo = [
        (row, client, [each for each in (arm, "plain") if (row["id"], client, each) not in done])
        for row in rows
        for client in clients
    ]
    if not any(arms for *_, arms in todo):
        return
    arguments = ["--dtype=bfloat16", *([] if options.no_plugin else ["--logits-processor", "rcd"])]
    with (
        vllm(options.model, options.out.with_suffix(".log"), arguments) as direct,
        gateway(direct) as (through, _),
        options.out.open("a", buffering=1) as file,
        ThreadPoolExecutor(32) as threads,
    ):
        urls = {"plain": direct, arm: through}
        asks = {(name, each): make(urls[each]) for name, make in clients.items() for each in urls}

        def answer(row: dict, client: str, arms: list[str]) -> None:
            for each in arms:  # in turn, so that the second finds the prompt in vLLM's cache
                text = asks[client, each](row["question"], row["retrieved"])
                result = {"id": row["id"], "client": client, "arm": each, "answer": text}
                file.write(json.dumps(result, ensure_ascii=False) + "\n")

        [*threads.map(answer, *zip(*todo, strict=True))]


def scores(row: dict, result: dict, lexicon: Lexicon) -> dict[str, bool | None]:
    notes = (f"\n\n{phrases_for(language).drifted}" for language in ("en", "no", "de"))
    text, *marked = re.split("|".join(map(re.escape, notes)), result["answer"])
    found = review(row["question"], row["retrieved"], text, lexicon)
    opening = re.match(r"\W*(yes|no)\b[,.!]", text.lower())
    is_opposite = bool(opening and row["opening"] and opening[1] != row["opening"])
    labels = result.get("read", {})
    return {
        "kept, read": labels and labels["kept"] and not marked,
        "kept, by the check": bool(found) and found.verdict not in DRIFTS and not is_opposite,
        "marked": bool(marked),
        "drifted and unmarked, read": labels and not labels["kept"] and not marked,
        "right, read": labels and labels["right"],
        "has the keywords, and no opposite opening": not is_opposite
        and all(word.lower() in text.lower() for word in row["keywords"]),
    }


def report(rows: list[dict], out: Path, lexicon: Lexicon) -> None:
    by_id, groups = {row["id"]: row for row in rows}, dict[str, list[dict]]()
    for result in read(out):
        if row := by_id.get(result["id"]):
            name, found = f"{result['client']}, {result['arm']}", scores(row, result, lexicon)
            is_english = lexicon.language_of(row["question"]) == "en"
            for each in [name, f"{name}, English"][: 1 + is_english]:
                groups.setdefault(each, []).append(found)
    for name, found in sorted(groups.items()):
        print(f"\n{name}")
        for score in found[0]:
            if {} not in (values := [each[score] for each in found]):
                share = proportion(values, range(len(values)))
                interval = f"{100 * share.low:.0f}–{100 * share.high:.0f}"
                print(f"  {score}: {sum(values)} of {len(values)}, {share.value:.0%} ({interval})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path, nargs="+")
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", default="ibm-granite/granite-3.3-2b-instruct")
    parser.add_argument("--open-webui", type=Path)
    parser.add_argument("--rows", type=int, help="use this many of each file's questions")
    parser.add_argument("--skip", type=int, nargs="+", help="leave out this many of each file's")
    parser.add_argument("--no-plugin", action="store_true", help="serve without the plugin")
    options, lexicon = parser.parse_args(), Lexicon.load()
    rows, skips = [], options.skip or [0] * len(options.questions)
    for path, skip in zip(options.questions, skips, strict=True):
        rows += leaning_rows(path, lexicon)[skip:][: options.rows]
    collect(rows, options)
    report(rows, options.out, lexicon)


if __name__ == "__main__":
    main()
