"""What the core tells an operator: how often each store fires, and the memory that it holds."""

from unittest import mock

import numpy as np
import pytest
import torch

from tests.rcd import tiny
from tests.rcd.paths import open_library
from vllm_rcd.engines import loading
from vllm_rcd.params import Params
from vllm_rcd.shaping import Shaper, padded
from vllm_rcd.stores.store import Head

pytestmark = pytest.mark.parametrize("path", ["torch", "numba", "kernels"])


def test_each_store_counts_its_own_rows_and_hits(build, tiny_model, tiny_store, path):
    library = open_library(tiny_model, {"a": build(tiny.ROWS[:2]), "b": tiny_store}, path, rows=8)
    shaper, device = Shaper(library, 5), library.device
    assert shaper.library.totals().tolist() == [[0, 0], [0, 0]]
    # A key's own window finds it, unless tau is 1.
    for slot, params in enumerate(
        [Params("a"), Params("b"), None, Params("b", tau=1), Params("b")]
    ):
        shaper.admit(slot, params)
    windows = library.stores["a"].entries.windows[:5].to(device)
    before = shaper.library.totals()
    for rows in (5, 2):
        logits, slots = torch.zeros(rows, 768, device=device), torch.arange(rows, device=device)
        shaper.shape(logits, windows[:rows], slots, np.arange(rows))
    assert shaper.library.totals().tolist() == [[2, 2], [4, 3]]
    assert not before.any()


@pytest.mark.parametrize("whole_rows", [False, True])
def test_the_estimate_is_the_memory_that_is_used(tiny_model, tiny_store, path, whole_rows):
    library = open_library(tiny_model, {"s": tiny_store}, path, whole_rows=whole_rows, rows=8)
    ((bank, _),), vocab = library.banks, library.banks[0][0].values.vocab
    head = Head(torch.empty(vocab, 128, dtype=bank.keys.dtype), None, 1, None)
    with (
        mock.patch.object(loading, "takes_kernels", lambda *_: path == "kernels"),
        mock.patch.object(loading, "takes_numba", lambda *_: path == "numba"),
    ):
        estimated = loading.estimate(
            library.stores, bank.embedder, head, whole_rows << 40, library.device, 8, 8
        )
    held = loading.held(library.banks)
    assert estimated == held
    assert held.values == len(bank.keys) * (padded(vocab) if whole_rows else 128) * 2
    assert held.head == (0 if whole_rows else head.weight.nbytes)
    assert held.embedder > bank.embedder.encoder.words.nbytes
    assert (held.buffers > 8 * vocab * 4) == (path != "torch")
