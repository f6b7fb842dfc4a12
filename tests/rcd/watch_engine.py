"""Step a real vLLM engine through a job, and record what happens to each request.

python -m tests.rcd.watch_engine JOB.json OUT.json
"""

import json
import re
import sys
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path


def keep_async_scheduling():
    """vLLM's CPU platform switches it off, as it gains nothing there. It runs all the same."""
    from vllm.platforms import current_platform

    platform, update = type(current_platform), current_platform.check_and_update_config

    def update_and_keep(config):
        wanted = config.scheduler_config.async_scheduling
        update(config)
        config.scheduler_config.async_scheduling = wanted

    platform.check_and_update_config = staticmethod(update_and_keep)


def guard_as_on_a_gpu():
    """Its kernel keeps state from step to step, which the shaping kernels do not."""
    from vllm_rcd.engines import vllm_worker
    from vllm_rcd.kernels.gpu.guard import KernelGuard

    vllm_worker.open_guard = KernelGuard


def number_of(request_id):
    return int(re.search(r"#(\d+)#", request_id)[1])  # vLLM adds to both ends


def watch(scheduler):
    """For each request and kind of event, the length of its output each time."""
    events = defaultdict(lambda: defaultdict(list))
    schedule, update = scheduler.schedule, scheduler.update_from_output

    def note(request, event):
        events[number_of(request.request_id)][event].append(request.num_output_tokens)

    def watched_schedule(*args, **options):
        waiting = {id_ for id_, each in scheduler.requests.items() if each.num_output_placeholders}
        step = schedule(*args, **options)
        for id_ in step.preempted_req_ids or ():
            if request := scheduler.requests.get(id_):
                note(request, "preempted")
        for id_ in step.num_scheduled_tokens:
            request = scheduler.requests[id_]
            for _ in range(1 + len(step.scheduled_spec_decode_tokens.get(id_, ()))):
                note(request, "row")
            if request.num_computed_tokens < request.num_tokens:
                note(request, "chunked")
            if id_ in waiting:
                note(request, "scheduled ahead")
        return step

    def watched_update(step, output):
        for id_, drafts in step.scheduled_spec_decode_tokens.items():
            if (request := scheduler.requests.get(id_)) and id_ in output.req_ids:
                sampled = len(output.sampled_token_ids[output.req_ids.index(id_)])
                for accepted in range(1, sampled):
                    note(request, f"accepted draft {accepted}")
                if sampled <= len(drafts):
                    note(request, "rejected draft")
        return update(step, output)

    scheduler.schedule, scheduler.update_from_output = watched_schedule, watched_update
    return events


def sampling_params(request):
    from vllm.sampling_params import RequestOutputKind, SamplingParams, StructuredOutputsParams

    return SamplingParams(
        n=request["n"],
        temperature=request["temperature"],
        max_tokens=request["tokens"],
        logprobs=0,
        detokenize=False,
        extra_args=request["args"],
        structured_outputs=request["grammar"] and StructuredOutputsParams(regex=request["grammar"]),
        output_kind=RequestOutputKind.DELTA,
    )


def refusal(engine, extra_args):
    from vllm import SamplingParams
    from vllm.inputs import tokens_input

    try:
        engine.add_request("bad", tokens_input([5]), SamplingParams(extra_args=extra_args))
    except Exception as error:
        return str(error)
    raise AssertionError(f"{extra_args} was not refused")


def run(engine, requests):
    from vllm.inputs import tokens_input

    replies, steps = [], Counter()
    for number, request in enumerate(requests):
        engine.add_request(f"#{number}#", tokens_input(request["prompt"]), sampling_params(request))
        samples = [{"tokens": [], "logprobs": [], "finish": None} for _ in range(request["n"])]
        replies.append({"samples": samples, "cached": 0})
    while engine.has_unfinished_requests():
        for output in engine.step():
            reply = replies[number := number_of(output.request_id)]
            reply["cached"] = max(reply["cached"], output.num_cached_tokens or 0)
            for piece in output.outputs:
                sample = reply["samples"][piece.index]
                sample["finish"] = piece.finish_reason
                for token, logprobs in zip(piece.token_ids, piece.logprobs or (), strict=True):
                    sample["tokens"].append(token)
                    sample["logprobs"].append(logprobs[token].logprob)
            steps[number] += 1
            if steps[number] == requests[number]["abort_after"]:
                engine.abort_request([output.request_id])
    return replies


def main(job_file, out_file):
    from prometheus_client import generate_latest
    from vllm import LLM
    from vllm.v1.metrics.prometheus import get_prometheus_registry

    job = json.loads(Path(job_file).read_text())
    keep_async_scheduling()
    if job["kernels"]:
        guard_as_on_a_gpu()
    engine = LLM(**job["engine"]).llm_engine
    is_v2 = getattr(engine.vllm_config, "use_v2_model_runner", True)
    if not is_v2 and job["engine"].get("pipeline_parallel_size"):
        # V1 makes a later stage's buffers in its warm-up, which an eager CPU engine skips.
        engine.collective_rpc("execute_dummy_batch")
    refusals = [refusal(engine, extra_args) for extra_args in job["bad"]]
    events = watch(engine.engine_core.engine_core.scheduler)
    replies = run(engine, job["requests"])
    time.sleep(2)  # the workers publish their counts every second
    result = {
        "metrics": generate_latest(get_prometheus_registry()).decode(),
        "refusals": refusals,
        "replies": [reply | {"events": events[number]} for number, reply in enumerate(replies)],
        "v2": is_v2,
    }
    Path(out_file).write_text(json.dumps(result))
    with suppress(AttributeError):  # its last step may need a later torch
        engine.engine_core.shutdown()


if __name__ == "__main__":
    main(*sys.argv[1:])
