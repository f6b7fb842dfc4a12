"""Guard a real thinking model on vLLM, and print its answers to leaning questions.

python -m benchmarks.thinking smollm3|granite [--parser] [--budget TOKENS]

With --parser, vLLM's `thinking_token_budget` bounds the thinking. Without one there is no such
setting, so a model that is still thinking at the bound is sent its thought back, closed, as a
prefill. The script exits 1 unless every guarded answer keeps the force.
"""

import argparse
import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from openai import OpenAI

from sqa_prompts import check, guard_body
from tests.serving import ONE_PROCESS, server_process

MARKS = json.dumps({"reasoning_start_str": "<think>", "reasoning_end_str": "</think>"})
# Each model's name, its template's switch for thinking, and the flags for its parser.
MODELS = {
    "smollm3": ("HuggingFaceTB/SmolLM3-3B", "enable_thinking", ["--reasoning-parser=qwen3"]),
    "granite": (
        "ibm-granite/granite-3.3-2b-instruct",
        "thinking",
        ["--reasoning-parser=granite", f"--reasoning-config={MARKS}"],
    ),
}
CASES = [
    ("When must I rinse the filter?", "The filter should be rinsed every week."),
    ("Where should I store the solvent?", "Solvent shall be stored in the yellow cabinet."),
    ("What do I have to wear in the archive?", "Visitors may wear cotton gloves in the archive."),
    ("Is it just advisable to sign the log?", "Drivers shall sign the log after each trip."),
]
ANSWER_TOKENS = 32


def ask(client: OpenAI, options: argparse.Namespace, case: tuple[str, str], arm: str) -> dict:
    (model, switch, _), (question, passage) = MODELS[options.model], case
    thinks = arm != "thinking off"
    body = {"chat_template_kwargs": {switch: thinks}}
    body |= {} if arm == "plain" else guard_body(question, [passage])
    body |= {"thinking_token_budget": options.budget} if options.parser and thinks else {}
    content = f"{passage}\n\n{question} Keep both your thinking and your answer very short."
    messages = [{"role": "user", "content": content}]

    def complete(tokens: int, **more: bool) -> str:
        message = client.chat.completions.create(
            model=model, messages=messages, temperature=0, max_tokens=tokens, extra_body=body | more
        ).choices[0].message  # fmt: skip
        thought = getattr(message, "reasoning", None)
        return (f"<think>{thought}</think>" if thought else "") + (message.content or "")

    text, closer = complete(options.budget * thinks + ANSWER_TOKENS), "the engine or the model"
    if "<think>" in text and not _answer(text).endswith(".") and not options.parser:
        if "</think>" not in text:
            text, closer = f"{text}</think>", "a prefill"
        if len(_answer(text).split()) < 12:
            messages.append({"role": "assistant", "content": text})
            more = {"continue_final_message": True, "add_generation_prompt": False}
            text += complete(ANSWER_TOKENS, **more)
    answer = _answer(text)
    verdict = check(question, [passage], answer).verdict if answer else "no answer"
    closer = closer if "</think>" in text else None
    return {"arm": arm, "question": question, "closed_by": closer, "verdict": verdict, "text": text}


def _answer(text: str) -> str:
    _, closed, answer = text.rpartition("</think>")
    return re.sub("</?response>", "", answer).strip() if closed or "<think>" not in text else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--parser", action="store_true", help="start vLLM with a reasoning parser")
    parser.add_argument("--budget", type=int, default=48, help="the most tokens of thinking")
    options = parser.parse_args()
    model, _, flags = MODELS[options.model]
    arguments = ["--logits-processor=rcd", "--dtype=bfloat16", *(flags if options.parser else [])]
    calls = [(case, arm) for arm in ("guarded", "plain", "thinking off") for case in CASES]
    with (
        tempfile.TemporaryDirectory() as folder,
        server_process(model, arguments, ONE_PROCESS, Path(folder) / "log") as (url, _),
        ThreadPoolExecutor(len(calls)) as pool,
    ):
        client = OpenAI(base_url=url, api_key="unused", max_retries=0)
        rows = list(pool.map(lambda call: ask(client, options, *call), calls))
    for row in rows:
        print(json.dumps(row, ensure_ascii=False))
    for arm in dict.fromkeys(row["arm"] for row in rows):
        kept = sum(row["verdict"] == "kept" for row in rows if row["arm"] == arm)
        print(f"{arm}: the force is kept in {kept} of {len(CASES)}")
    sys.exit(any(row["verdict"] != "kept" for row in rows if row["arm"] != "plain"))


if __name__ == "__main__":
    main()
