"""Faults in a busy engine. Each engine starts once, and its one job goes through every fault.

A test picks the samples that the scheduler was seen to preempt, split, and so on. Each of their
tokens and probabilities must match the replay, and both store and guard must act after the fault.
"""

import json
import os
import random
import re
import subprocess
import sys
from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest
import torch

from tests.conftest import ROOT
from tests.rcd import tiny, traffic
from tests.serving import ENGINE_ENVIRONMENT, ENGINE_OPTIONS, ONE_PROCESS, metric_totals
from vllm_rcd.engines.short_name import LONG_NAME

pytestmark = [pytest.mark.vllm, pytest.mark.xdist_group("faults")]
SEATS, DRAFTS = 5, 3
ON_GPU = torch.cuda.is_available()
# The words of a name select the engine's options and its tests. By default, the first two run.
ENGINES = [
    "v1-async",
    "v2-async-drafts-longname",
    "v2-async-gpu",
    "v2-async-drafts-kernels",
    "v1-tensor",
    "v1-pipeline",
    "v2-tensor",
    "v2-pipeline",
]


def engines(*words):
    """Run a test on the engines whose name has one of these words, or on all."""
    names = [name for name in ENGINES if not words or set(words) & set(name.split("-"))]
    return pytest.mark.parametrize("engine", [pytest.param(n, marks=marks(n)) for n in names])


def marks(engine):
    if engine.startswith("v1") and find_spec("vllm") and not has_v1():
        return [pytest.mark.skip("this release has no V1")]
    if engine.endswith(("tensor", "pipeline")):
        one_gpu = torch.cuda.device_count() == 1
        return [pytest.mark.slow, pytest.mark.skipif(one_gpu, reason="needs a second GPU")]
    if engine.endswith("kernels"):
        return [pytest.mark.slow, pytest.mark.skipif(ON_GPU, reason="a GPU uses them anyway")]
    return [pytest.mark.gpu] if engine.endswith("gpu") else []


def has_v1():
    return (Path(find_spec("vllm").origin).parent / "v1/sample/logits_processor").is_dir()


class Sample(NamedTuple):
    request: dict
    cached: int
    events: dict[str, list[int]]
    tokens: list[int]
    finish: str | None
    replayed: traffic.Replayed


class Run(NamedTuple):
    samples: list[Sample]
    log: str
    metric: Callable
    refusals: list[str]


def requests_for(replay):
    """Most prompts end just short of a block, so that the answers outgrow the cache."""
    rng = random.Random(8)  # one with which every test finds its case
    plans = [
        ("shaped", 56, 12, {}),
        ("both", 55, 16, {"abort_after": 4}),
        ("guarded", 54, 22, {}),
        ("both", 53, 22, {}),
        ("both", 54, 20, {}),
        ("guarded", 55, 20, {}),
        ("plain", 34, 6, {}),
        ("both", 33, 10, {"n": 3, "temperature": 1}),
        ("both", 56, 12, {"grammar": traffic.GRAMMAR}),
        ("shaped", 57, 16, {"abort_after": 2}),
        ("plain", 60, 6, {}),
        ("shaped", 3, 8, {}),
        ("shaped", 33, 3, {}),
    ]
    requests = [
        traffic.random_request(rng, kind, replay.prompt(rng, length), tokens, **options)
        for kind, length, tokens, options in plans
    ]
    requests[-1]["args"]["rcd_tau"] = 0  # its first window is mostly cached, and must count
    return requests


def set_up(engine, model, stores, folder):
    """Return the options and the environment of a small engine that is kept busy."""
    words = engine.split("-")
    options = ENGINE_OPTIONS | {
        "model": model,
        "enforce_eager": True,
        "logits_processors": ["rcd"],
        "additional_config": {"rcd": {"stores": stores}},
        "logprobs_mode": "processed_logprobs",
        "max_num_seqs": SEATS,
        "max_num_batched_tokens": 48,
        "max_model_len": 96,
        "block_size": 32,
        "num_gpu_blocks_override": 7,
        "async_scheduling": "async" in words,
    }
    options |= {f"{kind}_parallel_size": 2 for kind in ("tensor", "pipeline") if kind in words}
    environment = ENGINE_ENVIRONMENT | ONE_PROCESS
    environment["VLLM_USE_V2_MODEL_RUNNER"] = str(int("v2" in words))
    if "v2" in words and ON_GPU:
        environment["VLLM_GPU_SYNC_CHECK"] = "error"
    elif "v2" in words:
        paths = [ROOT / "tests" / "rcd" / "interpreted_v2", os.environ.get("PYTHONPATH")]
        environment["PYTHONPATH"] = os.pathsep.join(map(str, filter(None, paths)))
    if "drafts" in words:  # by the model itself, so only a store or a guard rejects them
        drafter = {"method": "draft_model", "model": model, "num_speculative_tokens": DRAFTS}
        options["speculative_config"] = drafter
    if "longname" in words:  # without the general plugin, as docs/plugin.md describes
        options["logits_processors"] = [LONG_NAME]
        (metrics := folder / "metrics").mkdir()
        environment |= {"VLLM_PLUGINS": "", "PROMETHEUS_MULTIPROC_DIR": str(metrics)}
    return options, environment


def run_job(job, environment, folder):
    """Run watch_engine.py in a process of its own, since vLLM takes over the one that it is in."""
    job_file, out, log = folder / "job.json", folder / "out.json", folder / "engine.log"
    job_file.write_text(json.dumps(job, default=str))
    with log.open("w") as output:
        status = subprocess.call(
            [sys.executable, "-m", "tests.rcd.watch_engine", job_file, out],
            cwd=ROOT,
            env=os.environ | environment,
            stdout=output,
            stderr=subprocess.STDOUT,
            timeout=900,
        )
    assert status == 0, log.read_text()[-12000:]
    return json.loads(out.read_text()) | {"log": log.read_text()}


@pytest.fixture(scope="module")
def run(tmp_path_factory, tiny_model, tiny_embedder, build):
    """A function from an engine's name to its `Run`. A failed engine is not started again."""
    replay = traffic.Replay(tiny_model, tiny_embedder)
    stores = {name: build(pairs, window=window) for name, (pairs, window) in traffic.STORES.items()}
    requests = requests_for(replay)

    @cache
    def attempt(engine):
        folder = tmp_path_factory.mktemp(engine)
        options, environment = set_up(engine, tiny_model, stores, folder)
        job = {"engine": options, "requests": requests, "bad": traffic.BAD}
        job["kernels"] = "kernels" in engine
        try:
            result = run_job(job, environment, folder)
        except AssertionError as error:
            return error
        assert result["v2"] == engine.startswith("v2")
        assert "RCD memory on " in result["log"]
        for part, in_kernels in [("stores", ON_GPU), ("guards", ON_GPU or job["kernels"])]:
            assert bool(re.search(f"RCD {part} on .*Triton path", result["log"])) == in_kernels
        samples = [
            Sample(
                *(request, reply["cached"], reply["events"], sample["tokens"], sample["finish"]),
                replay(request, sample["tokens"], sample["logprobs"]),
            )
            for request, reply in zip(requests, result["replies"], strict=True)
            for sample in reply["samples"]
        ]
        return Run(samples, result["log"], metric_totals(result["metrics"]), result["refusals"])

    def run(engine):
        if isinstance(result := attempt(engine), Exception):
            raise result
        return result

    return run


def assert_right(samples, after=lambda sample: 0):
    assert [sample for sample in samples if sample.replayed.wrong] == []
    for effect in ("shaped", "guarded"):
        shown = [max(getattr(each.replayed, effect), default=-1) >= after(each) for each in samples]
        assert any(shown), f"no request was {effect} after this fault, so nothing was tested"


def assert_right_after(event, samples, least=0):
    """`least` is how many tokens a request must have had at the time."""
    samples = [
        sample
        for sample in samples
        if sample.request["n"] == 1 and max(sample.events.get(event, [-1])) >= least
    ]
    assert_right(samples, after=lambda sample: min(n for n in sample.events[event] if n >= least))


@engines()
def test_no_request_is_affected_by_another_as_rows_move_and_slots_are_reused(run, engine):
    samples = run(engine).samples
    assert_right(samples)
    assert len(samples) > 2 * SEATS
    assert {sample.request["kind"] for sample in samples} == set(traffic.KINDS)
    steps = sum(len(sample.tokens) for sample in samples)
    assert sum(len(sample.replayed.too_close) for sample in samples) < 0.05 * steps


@engines()
@pytest.mark.parametrize("fault", ["preempted", "chunked"])
def test_a_request_that_is_read_in_chunks_or_preempted_goes_on_as_before(run, engine, fault):
    assert_right_after(fault, run(engine).samples, least=int(fault == "preempted"))


@engines()
def test_a_window_reaches_into_a_cached_prefix(run, engine):
    samples = [
        each for each in run(engine).samples if len(each.request["prompt"]) - each.cached < 3
    ]
    assert_right(samples)
    assert any(0 in sample.replayed.shaped for sample in samples)


@engines("async")
def test_placeholders_never_reach_a_window_or_a_guard(run, engine):
    assert_right_after("scheduled ahead", run(engine).samples)


@engines()
def test_each_of_several_samples_has_its_own_window_and_state(run, engine):
    samples = [sample for sample in run(engine).samples if sample.request["n"] > 1]
    assert len({tuple(sample.tokens) for sample in samples}) == 3
    assert_right(samples, after=lambda _: 3)  # when they have parted


@engines()
def test_a_bad_request_is_refused_with_the_reason(run, engine):
    unknown, not_a_number, probe, bad_rule = run(engine).refusals
    assert "(other, rules), not 'nowhere'" in unknown
    assert "rcd_alpha must be a number from 0 to 1" in not_a_number
    assert '"stores": ["other", "rules"]' in probe
    assert 'rcd_guard rule 1 needs "next"' in bad_rule


@engines()
def test_a_grammar_holds(run, engine):
    assert_right([sample for sample in run(engine).samples if sample.request["grammar"]])


@engines()
def test_an_abort_ends_only_its_own_request(run, engine):
    samples = run(engine).samples
    assert_right([sample for sample in samples if sample.request["abort_after"]])
    for sample in samples:
        assert (sample.finish is None) == bool(sample.request["abort_after"])


@engines()
def test_a_padding_id_is_never_raised(run, engine):
    """A random model often prefers one, and it must lose at every step with a neighbour."""
    chosen = [
        sample.tokens[place]
        for sample in run(engine).samples
        for place in set(sample.replayed.padding) & set(sample.replayed.hits)
    ]
    assert chosen
    assert max(chosen) < len(tiny.byte_level_tokenizer())


@engines("drafts")
def test_each_draft_position_is_shaped_and_guarded_with_the_drafts_before_it(run, engine):
    samples = run(engine).samples
    assert_right_after("rejected draft", samples)
    for position in range(1, DRAFTS + 1):
        for effect in ("shaped", "guarded"):
            assert any(
                start + position in getattr(sample.replayed, effect)
                for sample in samples
                if sample.request["n"] == 1  # the events of several samples are mixed
                for start in sample.events.get(f"accepted draft {position}", ())
            ), f"no token was {effect} behind {position} accepted drafts"


@engines("tensor", "pipeline")
def test_every_rank_that_samples_holds_the_stores_and_no_other_does(run, engine):
    log = run(engine).log
    ranks = dict(re.findall(r"pid=(\d+).*world_size=2 rank=(\d)", log))
    assert sorted(ranks.values()) == ["0", "1"]
    holding = sorted(ranks[pid] for pid in re.findall(r"pid=(\d+).*RCD stores on", log))
    assert holding == (["0", "1"] if "tensor" in engine else ["1"])


@engines()
def test_each_row_is_counted_once(run, engine):
    samples, metric = run(engine).samples, run(engine).metric
    for store in traffic.STORES:
        own = [sample for sample in samples if sample.request["args"].get("rcd_store") == store]
        rows = sum(len(sample.events["row"]) / sample.request["n"] for sample in own)
        assert metric("rcd_steps_total", store=store) == pytest.approx(rows)
        hits = sum(len(sample.replayed.hits) for sample in own)
        misses = sum(len(sample.tokens) for sample in own) - hits
        doubts = sum(len(sample.replayed.too_close) for sample in own)
        shaped = metric("rcd_shaped_steps_total", store=store)
        assert 0 < hits - doubts <= shaped <= rows - misses + doubts
