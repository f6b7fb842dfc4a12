"""vLLM with no server: a plain, a shaped and a guarded request share one batch."""

from pathlib import Path

from vllm import LLM, SamplingParams

from sqa_prompts import check, guard_body
from vllm_rcd import build_store

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PASSAGE = "The till shall be counted at closing."
QUESTION = "When should the till be counted?"


def main() -> None:
    build_store(Path(__file__).with_name("pairs.jsonl"), MODEL, "store", device="cpu")
    llm = LLM(
        MODEL,
        logits_processors=["rcd"],
        additional_config={"rcd": {"stores": {"rules": "store"}}},
        # The plugin needs none of these. They make the engine small and quick to start.
        enforce_eager=True,
        dtype="float32",
        max_model_len=512,
        gpu_memory_utilization=0.15,
        kv_cache_memory_bytes=2**28,
    )
    requests = {
        "Plain answer:": {},
        "With the store:": {"rcd_store": "rules"},
        "With the guard:": guard_body(QUESTION, [PASSAGE])["vllm_xargs"],
    }
    chat = [{"role": "user", "content": f"{PASSAGE}\n\n{QUESTION}"}]
    stop = [",", "."]  # a model this small does not stop by itself
    params = [
        SamplingParams(temperature=0, max_tokens=32, stop=stop, extra_args=args)
        for args in requests.values()
    ]
    for label, output in zip(requests, llm.chat([chat] * len(params), params), strict=True):
        answer = output.outputs[0].text.strip()
        verdict = check(QUESTION, [PASSAGE], answer, meaning=False).verdict  # by word rules alone
        print(f"{label:<16}{answer}  [{verdict}]")


if __name__ == "__main__":  # vLLM's own processes import this file again
    main()
