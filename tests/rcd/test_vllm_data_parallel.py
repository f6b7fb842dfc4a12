"""Two data-parallel engines behind one `vllm serve`."""

import random
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
import torch

from tests.rcd import http_traffic, traffic
from tests.serving import ONE_PROCESS, read_metrics, server_process

pytestmark = [pytest.mark.vllm, pytest.mark.slow]


@pytest.mark.skipif(torch.cuda.device_count() == 1, reason="needs a second GPU")
def test_both_engines_shape_guard_refuse_and_count(tmp_path, tiny_model, tiny_embedder, build):
    stores = {name: build(pairs, window=window) for name, (pairs, window) in traffic.STORES.items()}
    variables = {"RCD_STORES": ",".join(f"{name}={path}" for name, path in stores.items())}
    arguments = ["--data-parallel-size=2", *http_traffic.SERVER_ARGUMENTS]
    replay, rng = traffic.Replay(tiny_model, tiny_embedder), random.Random(0)
    requests = http_traffic.client_requests(rng, replay, 80)
    server = server_process(tiny_model, arguments, variables | ONE_PROCESS, tmp_path / "log")
    with (
        server as (
            url,
            _,
        ),
        httpx.Client(base_url=url, trust_env=False) as client,
        ThreadPoolExecutor(8) as pool,
    ):

        def send(number):
            headers = {"X-data-parallel-rank": str(number % 2)}
            return http_traffic.send(client, requests[number], headers)

        replies = list(pool.map(send, range(len(requests))))
        time.sleep(2)  # the workers publish their counts every second
        metric = read_metrics(url)

    for engine in range(2):
        own = list(zip(requests, replies, strict=True))[engine::2]
        faults, replayed = zip(*(http_traffic.judge(*each, replay) for each in own), strict=True)
        assert not any(faults), faults
        samples = [sample for each in replayed for sample in each]
        assert any(sample.shaped for sample in samples)
        assert any(sample.guarded for sample in samples)
        finished = sum(reply.finished for _, reply in own)
        assert metric("vllm:request_success_total", engine=str(engine)) == finished
        hits = sum(len(sample.hits) - len(sample.too_close) for sample in samples)
        assert metric("rcd_shaped_steps_total", engine=str(engine)) >= hits > 0
