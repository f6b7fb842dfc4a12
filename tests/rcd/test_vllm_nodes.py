"""Two `vllm serve` nodes on one machine, each with its own address and copy of the store."""

import re
import shutil
from contextlib import contextmanager

import openai
import pytest
import torch

from tests.conftest import MODEL
from tests.rcd import test_vllm, tiny
from tests.rcd.test_vllm import REQUESTS
from tests.serving import ONE_PROCESS, free_port, headless_node, read_metrics, server_process
from vllm_rcd import build_store

pytestmark = [
    pytest.mark.vllm,
    pytest.mark.model,
    pytest.mark.slow,
    pytest.mark.skipif(torch.cuda.is_available(), reason="both nodes would take the first GPU"),
]
expected = test_vllm.expected


def layout(kind):
    """Return the arguments of the first node and of the second, as in docs/plugin.md."""
    if kind == "data":
        both = ["--data-parallel-size=2", "--data-parallel-size-local=1"]
        both += ["--data-parallel-address=127.0.0.1", f"--data-parallel-rpc-port={free_port()}"]
        both.append("--distributed-executor-backend=uni")  # fewer processes start sooner
        return [*both, "--api-server-count=1"], [*both, "--data-parallel-start-rank=1"]
    both = [f"--{kind}-parallel-size=2", "--nnodes=2", "--distributed-executor-backend=mp"]
    both += ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    # V1 makes a later stage's buffers in its warm-up, which an eager CPU engine skips.
    both += ["--no-enforce-eager", '--compilation-config={"mode": 1, "backend": "eager"}']
    return [*both, "--node-rank=0"], [*both, "--node-rank=1"]


@contextmanager
def cluster(kind, first_store, second_store, folder):
    first, second = ([*each, "--logits-processor=rcd"] for each in layout(kind))
    here = ONE_PROCESS | {"RCD_STORES": f"rules={first_store}"}
    there = ONE_PROCESS | {"VLLM_HOST_IP": "127.0.0.2"}
    there |= {"RCD_STORES": f"rules={second_store}"} if second_store else {}
    with (
        headless_node(MODEL, second, there, folder / "second.log"),
        server_process(MODEL, first, here, folder / "first.log") as (url, _),
    ):
        yield url


@pytest.mark.parametrize("kind", ["data", "pipeline"])
def test_two_nodes_give_the_tokens_of_one_process(kind, store, expected, tmp_path):
    with cluster(kind, store, shutil.copytree(store, tmp_path / "copy"), tmp_path) as url:
        client = openai.OpenAI(base_url=url, api_key="unused", max_retries=0)
        for engine in "01" if kind == "data" else "0":
            ranked = client.with_options(default_headers={"X-data-parallel-rank": engine})
            test_vllm.test_a_served_mixed_batch(ranked, expected)
            assert read_metrics(url)("vllm:request_success_total", engine=engine) == len(REQUESTS)


@pytest.mark.parametrize(
    ("kind", "has_store", "message"),
    [
        ("data", True, r"engine 1 on \S+ has another store rules"),
        ("pipeline", False, r"rank 1 on \S+ lacks the store rules"),
    ],
)
def test_nodes_with_different_stores_do_not_serve(kind, has_store, message, store, tmp_path):
    if other := has_store and tmp_path / "other":
        build_store(tiny.ROWS[:2], MODEL, other, progress=False)
    with pytest.raises(RuntimeError, match="did not start"), cluster(kind, store, other, tmp_path):
        pass
    assert re.search(message, (tmp_path / "first.log").read_text())
