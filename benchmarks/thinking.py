"""Guard a real thinking model on vLLM, and print its answers to leaning questions.

python -m benchmarks.thinking smollm3|granite [--parser] [--budget TOKENS] [--plain]

With --parser, vLLM's `thinking_token_budget` bounds the thinking. Without one there is no such
setting, so the thought is cut at the bound and sent back as a prefill, with the first token of its
closing mark. The script exits 1 unless every guarded answer keeps the force.
"""

import argparse
import json
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from openai import OpenAI

from sqa_prompts import check, guard_body
from tests.serving import ONE_PROCESS, server_process

ENOUGH = "... I know enough to answer now."  # a thought that just breaks off confuses the model
MARKS = json.dumps({"reasoning_start_str": "<think>", "reasoning_end_str": f"{ENOUGH}</think>"})


class Model(NamedTuple):
    name: str
    switch: str  # the chat template's option for thinking
    closing: str  # the first token of "</think>"
    parser: list[str]


MODELS = {
    "smollm3": Model(
        "HuggingFaceTB/SmolLM3-3B",
        "enable_thinking",
        "</think>",
        ["--reasoning-parser=qwen3"],
    ),
    "granite": Model(
        "ibm-granite/granite-3.3-2b-instruct",
        "thinking",
        "</",
        ["--reasoning-parser=granite", f"--reasoning-config={MARKS}"],
    ),
}
CASES = [
    ("When must I rinse the filter?", "The filter should be rinsed weekly."),
    ("Where should I store solvent?", "Solvent shall be stored outside."),
    ("Is it just advisable to sign the log?", "Drivers shall sign the log."),
]
ANSWER_TOKENS, CLOSING_TOKENS = 22, 12


def ask(client: OpenAI, options: argparse.Namespace, case: tuple[str, str], arm: str) -> bool:
    """Print one reply, and return whether its answer keeps the force."""
    model, (question, passage), thinks = MODELS[options.model], case, arm != "thinking off"
    body = {"chat_template_kwargs": {model.switch: thinks}}
    body |= {} if arm == "plain" else guard_body(question, [passage])
    # With a system prompt other than their own, these models do not think.
    messages = [{"role": "user", "content": f"{passage}\n\n{question}"}]

    def complete(tokens: int, **more: object) -> str:
        reply = client.chat.completions.create(
            model=model.name,
            messages=messages,
            temperature=0,
            max_tokens=tokens,
            extra_body=body | more,
        )
        message = reply.choices[0].message
        thought = getattr(message, "reasoning", None)
        return (f"<think>{thought}</think>" if thought else "") + (message.content or "")

    if not thinks:
        text = complete(ANSWER_TOKENS)
    elif options.parser:
        tokens = options.budget + CLOSING_TOKENS + ANSWER_TOKENS
        text = complete(tokens, thinking_token_budget=options.budget)
    elif "<think>" in (text := complete(options.budget)):
        text += "" if "</think>" in text else ENOUGH + model.closing
        messages.append({"role": "assistant", "content": text})
        text += complete(ANSWER_TOKENS, continue_final_message=True, add_generation_prompt=False)
    answer = _answer(text)
    verdict = check(question, [passage], answer).verdict if answer else "no answer"
    print(f"{arm}: {verdict}: {question} {text!r}", flush=True)
    return verdict == "kept"


def _answer(text: str) -> str:
    _, closed, answer = text.rpartition("</think>")
    return re.sub("</?response>", "", answer).strip() if closed or "<think>" not in text else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("model", choices=MODELS)
    parser.add_argument("--parser", action="store_true", help="start vLLM with a reasoning parser")
    parser.add_argument("--budget", type=int, default=16, help="the most tokens of thinking")
    parser.add_argument("--plain", action="store_true", help="also ask without the guard")
    options = parser.parse_args()
    model = MODELS[options.model]
    arguments = ["--logits-processor=rcd", "--dtype=bfloat16"]
    arguments += model.parser if options.parser else []
    calls = [*((case, "guarded") for case in CASES), (CASES[0], "thinking off")]
    plain = [(case, "plain") for case in CASES if options.plain]
    with (
        ThreadPoolExecutor(len(calls + plain)) as pool,
        tempfile.TemporaryDirectory() as folder,
        server_process(model.name, arguments, ONE_PROCESS, Path(folder) / "log") as (url, _),
    ):
        client = OpenAI(base_url=url, api_key="unused", max_retries=0)
        kept = list(pool.map(lambda call: ask(client, options, *call), calls + plain))
    sys.exit(not all(kept[: len(calls)]))


if __name__ == "__main__":
    main()
