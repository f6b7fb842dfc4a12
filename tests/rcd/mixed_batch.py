"""One batch of shaped and unshaped requests, and the ways to run it."""

import json
import os
import subprocess
import sys

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from tests.conftest import ROOT
from tests.rcd import tiny
from tests.rcd.conftest import DEVICE
from tests.rcd.guards import as_json
from tests.serving import ENGINE_ENVIRONMENT, ENGINE_OPTIONS
from vllm_rcd import TransformersProcessor

ONE_PROCESS = {"VLLM_ENABLE_V1_MULTIPROCESSING": "0"}  # it starts in a third of the time
V1, V2 = ({"VLLM_USE_V2_MODEL_RUNNER": flag} for flag in "01")
if DEVICE.type == "cuda":
    V2["VLLM_GPU_SYNC_CHECK"] = "error"
else:
    _paths = [ROOT / "tests" / "rcd" / "interpreted_v2", os.environ.get("PYTHONPATH")]
    V2["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, _paths)))

BAD = [{"rcd_store": "nowhere"}, {"rcd_store": "rules", "rcd_alpha": "nan"}, {"rcd_probe": 1}]
BAD.append({"rcd_guard": as_json({"on": ["x"]})})
OPENINGS = ("No. The", "Yes. The")
GUARD = as_json(
    {"in": ["start"], "on": ["assistant", "assistant\n"], "next": "open"},  # the end of the prompt
    {"in": ["open"], "say": OPENINGS, "next": "said"},
    {"in": ["said"], "from": [" is", " must", " shall", " of"], "to": " should be", "next": "end"},
    {"hold": "line", "to": ".", "unless_after": ["."]},
)


def mixed_batch(second="rules", longest=20):
    """Their lengths differ, so that rows move and slots are reused."""
    rules = {"rcd_store": "rules"}
    args = [
        rules,
        {},
        rules | {"rcd_alpha": 1, "rcd_tau": 0.4, "rcd_mode": "delta", "rcd_top_n": 1},
        {"someone_elses": 1},
        {"rcd_store": second, "rcd_alpha": "0.9", "rcd_tau": 0.5, "rcd_mode": "prob_interp"},
        rules | {"rcd_alpha": 0},
        rules | {"rcd_tau": 0.5, "rcd_weighting": "softmax", "rcd_top_n": 4},
        {"rcd_store": second, "rcd_mode": "delta", "rcd_alpha": 0.8, "rcd_weighting": "uniform"},
        {},
        {"rcd_guard": GUARD},
        rules | {"rcd_tau": 0.4, "rcd_guard": GUARD},
    ]
    return [
        {"question": row["question"], "args": extra, "tokens": longest - place * 3 % (longest // 2)}
        for place, (row, extra) in enumerate(zip(tiny.ROWS, args, strict=False))
    ]


def is_shaped(request):
    args = request["args"]
    return "rcd_guard" in args or ("rcd_store" in args and args.get("rcd_alpha") != 0)


def in_transformers(model, stores, requests):
    network = AutoModelForCausalLM.from_pretrained(model, dtype=torch.float32).to(DEVICE)
    tokenizer = AutoTokenizer.from_pretrained(model, padding_side="left")
    chats = [[{"role": "user", "content": request["question"]}] for request in requests]
    options = {"add_generation_prompt": True, "padding": True, "return_tensors": "pt"}
    inputs = tokenizer.apply_chat_template(chats, **options).to(DEVICE)
    processor = TransformersProcessor(network, tokenizer, stores=stores)
    shaping = processor.for_batch(
        [request["args"] for request in requests], attention_mask=inputs.attention_mask
    )
    longest = max(request["tokens"] for request in requests)
    output = network.generate(**inputs, logits_processor=[shaping], max_new_tokens=longest)
    answers = []
    for row, request in zip(output[:, inputs.input_ids.shape[1] :].tolist(), requests, strict=True):
        end = row.index(tokenizer.eos_token_id) + 1 if tokenizer.eos_token_id in row else None
        answers.append(row[:end][: request["tokens"]])
        assert tokenizer.decode(row).startswith(OPENINGS) or "rcd_guard" not in request["args"]
    return answers


def in_vllm(folder, model, requests, bad=(), environment=None, **options):
    # Few seats and a small token budget: requests queue, and prompts are read in chunks.
    engine = {"model": model, "max_num_seqs": 5, "max_num_batched_tokens": 64} | options
    return run_job("run_engine", folder, engine, environment, requests=requests, bad=bad)


def run_job(script, folder, engine, environment, **job):
    job["engine"] = ENGINE_OPTIONS | {"enforce_eager": True} | engine
    job_file, out, log = folder / "job.json", folder / "out.json", folder / "engine.log"
    job_file.write_text(json.dumps(job, default=str))
    with log.open("w") as output:
        status = subprocess.call(
            [sys.executable, "-m", f"tests.rcd.{script}", job_file, out],
            cwd=ROOT,
            env=os.environ | ENGINE_ENVIRONMENT | (environment or {}),
            stdout=output,
            stderr=subprocess.STDOUT,
            timeout=900,
        )
    assert status == 0, log.read_text()[-12000:]
    return json.loads(out.read_text()) | {"log": log.read_text()}


def assert_mixed_batch(requests, with_plugin, plugin_free, transformers):
    shaped = [is_shaped(request) for request in requests]
    expected = [t if s else p for s, t, p in zip(shaped, transformers, plugin_free, strict=True)]
    assert with_plugin == expected
    assert with_plugin != plugin_free, "no store changed any answer"


def assert_refusals(refusals, stores):
    unknown, not_a_number, probe, bad_rule = refusals
    assert f"rcd_store must be the name of a loaded store ({', '.join(stores)})" in unknown
    assert "rcd_alpha must be a number from 0 to 1" in not_a_number
    assert f'"stores": {json.dumps(stores)}' in probe
    assert 'rcd_guard rule 1 needs "next"' in bad_rule
