"""Run a job in a real vLLM engine of its own: JOB.json OUT.json."""

import json
import sys
from pathlib import Path


def main(job_file, out_file):
    from vllm import LLM, SamplingParams

    job = json.loads(Path(job_file).read_text())
    llm = LLM(**job["engine"])
    refusals = []
    for extra_args in job["bad"]:
        try:
            llm.generate("x", SamplingParams(max_tokens=1, extra_args=extra_args), use_tqdm=False)
        except Exception as error:
            refusals.append(str(error))
    chats = [[{"role": "user", "content": request["question"]}] for request in job["requests"]]
    params = [
        SamplingParams(temperature=0, max_tokens=request["tokens"], extra_args=request["args"])
        for request in job["requests"]
    ]
    outputs = llm.chat(chats, params, use_tqdm=False)
    result = {
        "tokens": [list(output.outputs[0].token_ids) for output in outputs],
        "refusals": refusals,
        "v2": getattr(llm.llm_engine.vllm_config, "use_v2_model_runner", True),
    }
    Path(out_file).write_text(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
