"""The mixed batch in a whole V2 engine, with a tiny model that needs no download."""

import pytest
import torch

from tests.rcd import mixed_batch as mixed
from tests.rcd import tiny
from vllm_rcd.engines.short_name import LONG_NAME

pytestmark = pytest.mark.vllm


@pytest.fixture(scope="module")
def stores(build, tiny_store):
    return {"other": build(tiny.ROWS[3:9], window=4), "rules": tiny_store}


def check(folder, model, stores, requests, environment, name, **options):
    plugin_free = mixed.in_vllm(folder, model, requests, (), environment, **options)
    options |= {"logits_processors": [name], "additional_config": {"rcd": {"stores": stores}}}
    result = mixed.in_vllm(folder, model, requests, mixed.BAD, environment, **options)
    assert result["v2"]
    transformers = mixed.in_transformers(model, stores, requests)
    mixed.assert_mixed_batch(requests, result["tokens"], plugin_free["tokens"], transformers)
    mixed.assert_refusals(result["refusals"], list(stores))
    return result["log"]


@pytest.mark.gpu
def test_on_a_gpu_with_no_sync(tmp_path, tiny_model, stores):
    assert mixed.V2["VLLM_GPU_SYNC_CHECK"] == "error"
    log = check(tmp_path, tiny_model, stores, mixed.mixed_batch("other"), mixed.V2, "rcd")
    assert log.count("Triton path") >= 2  # for the stores and for the guard


@pytest.mark.skipif(torch.cuda.is_available(), reason="the GPU test covers it")
def test_on_a_cpu_under_the_long_name_with_no_shim(tmp_path, tiny_model, stores):
    environment = mixed.V2 | mixed.ONE_PROCESS | {"VLLM_PLUGINS": ""}
    check(tmp_path, tiny_model, stores, mixed.mixed_batch("other", 8), environment, LONG_NAME)
