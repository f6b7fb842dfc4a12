"""The shaping core against the float64 reference, in plain torch, Numba and Triton."""

import logging
from unittest import mock

import numpy as np
import pytest
import torch

from tests.conftest import MODEL
from tests.rcd import tiny
from tests.rcd.batches import check_random_batch
from tests.rcd.conftest import DEVICE
from tests.rcd.paths import Operations, open_library
from tests.rcd.reference import Reference
from vllm_rcd.params import MODES, WEIGHTINGS, Params
from vllm_rcd.shaping import Shaper
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER
from vllm_rcd.windows.embedding import DeviceEmbedder

PATHS = ["torch", "numba", "kernels"]


@pytest.fixture(scope="module")
def three_stores(build, tiny_model, tiny_embedder, tmp_path_factory):
    """Two share an embedder and differ in their window; the third has its own embedder."""
    other = tiny.save_embedder(tmp_path_factory.mktemp("other"), seed=1, pooling="cls")
    recipes = {
        "first": (tiny_embedder, tiny.ROWS[:10], 8),
        "short": (tiny_embedder, tiny.ROWS[8:], 3),
        "other": (other, tiny.ROWS[4:8], 11),
    }
    stores = {
        name: build(pairs, embedder=embedder, window=window)
        for name, (embedder, pairs, window) in recipes.items()
    }
    return stores, {name: Reference(tiny_model, *recipe) for name, recipe in recipes.items()}


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(("whole_rows", "half"), [(False, False), (True, False), (False, True)])
def test_agrees_with_the_reference(three_stores, tiny_model, path, whole_rows, half):
    if half and path == "numba":
        pytest.skip("a CPU keeps float32")
    stores, references = three_stores
    library = open_library(tiny_model, stores, path, whole_rows=whole_rows, half=half)
    assert all(isinstance(bank.embedder, DeviceEmbedder) for bank, _ in library.banks)
    assert all((bank.values.head is None) == whole_rows for bank, _ in library.banks)
    seeds = range(1 if path == "kernels" and DEVICE.type == "cpu" else 4)  # the interpreter is slow
    seen = [row for seed in seeds for row in check_random_batch(library, references, seed, 32)]

    hits = [options for options, count in seen if count]
    assert {options["mode"] for options in hits} == set(MODES)
    assert {options["weighting"] for options in hits} == set(WEIGHTINGS)
    assert any(count == options["top_n"] for options, count in seen)
    assert len(hits) < len(seen)
    # The GPU kernels have separate code for rows with few and with many neighbours.
    assert {count > 64 for _, count in seen if count} == {True, False}


@pytest.mark.parametrize("path", PATHS)
def test_consecutive_batches_of_different_sizes(three_stores, tiny_model, path):
    stores, references = ({"first": both["first"]} for both in three_stores)
    library = open_library(tiny_model, stores, path, rows=8)
    for seed, rows in enumerate([11, 1, 5]):
        assert check_random_batch(library, references, seed, rows)


@pytest.mark.parametrize("path", PATHS)
def test_equal_keys_are_taken_in_the_order_of_the_store(build, tiny_model, tiny_embedder, path):
    # Every answer follows the same window, and there are more of them than fit in a kernel's block.
    pairs = [{"question": f"{n} is the pump to be checked?", "answer": "N"} for n in range(600)]
    reference = Reference(tiny_model, tiny_embedder, pairs[:3])
    library = open_library(tiny_model, {"s": build(pairs)}, path, rows=8)
    shaper = Shaper(library, 3)
    for slot, top_n in enumerate([3, 550, None]):
        shaper.admit(slot, Params("s", alpha=1, top_n=top_n, mode="delta"))
    logits = torch.zeros(3, 768, device=library.device)
    windows = torch.tensor([reference.histories[0][-8:]] * 3, device=library.device)
    counts = shaper.shape(logits, windows, torch.arange(3, device=library.device), np.arange(3))
    assert counts.tolist() == [3, 550, 600]
    first_three = reference.values.mean(0)
    np.testing.assert_allclose(logits[0, : len(first_three)].cpu(), first_three, atol=0.02)


@pytest.mark.model
@pytest.mark.parametrize("path", PATHS)
def test_agrees_with_the_reference_on_real_models(build, path):
    pairs = tiny.ROWS[:2]
    store = build(pairs, MODEL, embedder=DEFAULT_EMBEDDER)
    library = open_library(MODEL, {"s": store}, path, whole_rows=path == "kernels", rows=8)
    assert isinstance(library.banks[0][0].embedder, DeviceEmbedder)
    references = {"s": Reference(MODEL, DEFAULT_EMBEDDER, pairs)}
    seen = check_random_batch(library, references, 1, 24 if path == "torch" else 3)
    assert any(count for _, count in seen)


def test_another_kind_of_embedder_takes_the_host_path_and_says_so(
    build, tiny_model, tmp_path, caplog
):
    embedder = tiny.save_embedder(tmp_path, kind="mpnet")
    with caplog.at_level(logging.WARNING):
        library = open_library(tiny_model, {"s": build(tiny.ROWS[:4], embedder=embedder)})
    assert "slower host path" in caplog.text
    assert "MPNetModel" in caplog.text
    seen = check_random_batch(library, {"s": Reference(tiny_model, embedder, tiny.ROWS[:4])}, 0)
    assert any(count for _, count in seen)


def record_step(library, rows, params):
    shaper = Shaper(library, rows)
    for slot in range(rows):
        shaper.admit(slot, params)
    windows = library.stores["s"].entries.windows[:rows].to(library.device)
    logits = torch.zeros(rows, 768, device=library.device)
    slots = torch.arange(rows, device=library.device)
    # `tolist` reads the device without going through the dispatcher, so disable it.
    with mock.patch.object(torch.Tensor, "tolist", None), Operations() as operations:
        shaper.shape(logits, windows, slots, np.arange(rows))
    return operations


def test_the_kernel_path_never_reads_the_device_nor_loops_over_rows(tiny_model, tiny_store):
    library = open_library(tiny_model, {"s": tiny_store}, "kernels", rows=8)
    few, many = (record_step(library, rows, Params("s", top_n=2)) for rows in (2, 7))
    assert few.syncs() == []
    assert few.seen == many.seen
    # The check can fail: it does find the reads of the torch path.
    assert record_step(open_library(tiny_model, {"s": tiny_store}), 2, Params("s")).syncs()


def test_a_batch_that_asks_for_nothing_runs_no_step(tiny_model, tiny_store):
    library = open_library(tiny_model, {"s": tiny_store}, rows=1)
    assert record_step(library, 4, None).seen == [torch.ops.aten.zeros_like.default]
