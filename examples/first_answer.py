"""Build a small store and answer a rulebook question, with no GPU, server or key."""

import tempfile
from pathlib import Path

from sqa_prompts import EndpointSpec, ask, open_endpoint
from vllm_rcd import build_store

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
PASSAGE = "7.3 A lockout padlock shall be removed only by the person who fitted it."
QUESTION = "Who should remove a lockout padlock?"

with tempfile.TemporaryDirectory() as folder:
    store = str(Path(folder) / "store")
    facts = build_store(Path(__file__).with_name("pairs.jsonl"), MODEL, store)
    print(f"Built a store of {facts['keys']} keys from {facts['pairs']} pairs.\n")
    print(f"Passage:        {PASSAGE}\nQuestion:       {QUESTION}")
    with open_endpoint(EndpointSpec(model=MODEL)) as endpoint:
        for label, used in [("Plain answer:", None), ("With the store:", store)]:
            answer = ask(QUESTION, [PASSAGE], endpoint=endpoint, store=used)
            print(f"{label:<16}{answer.answer or answer.error}")
