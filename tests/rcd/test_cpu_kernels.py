"""Faults in the Numba kernels that a comparison of whole steps could miss."""

import numpy as np
import pytest
import torch

from tests.conftest import MODEL
from tests.rcd import tiny
from tests.rcd.paths import open_library, require_numba
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER


@pytest.fixture(autouse=True)
def numba():
    require_numba()


@pytest.fixture
def threads():
    before = torch.get_num_threads()
    yield torch.set_num_threads
    torch.set_num_threads(before)


@pytest.mark.parametrize("inputs", [16, 384, 4096])
def test_integer_sums_never_overflow(inputs):
    from vllm_rcd.kernels.cpu.linear import linear, pack

    # A row times itself is the largest sum; a single non-zero entry is the largest factor.
    rows = torch.randn(19, inputs, generator=torch.Generator().manual_seed(inputs))
    rows[0], rows[1], rows[2], rows[3] = 1, -1, 0, 0
    rows[3, 5], rows[4, :2] = -7, 1e4
    rows[5:7] *= torch.tensor([[1e-6], [1e6]])
    result = linear(rows.numpy(), pack(rows))[:, :19]
    lengths = rows.double().norm(dim=1).numpy()
    error = np.abs(result - (rows.double() @ rows.double().T).numpy())
    assert (error <= 2e-3 * np.outer(lengths, lengths)).all()


def similarities(step, windows):
    return step.similarities(windows.numpy(), np.full(len(windows), 8, np.int32))


def test_a_row_does_not_depend_on_its_batch_or_the_threads(tiny_model, tiny_store, threads):
    library = open_library(tiny_model, {"s": tiny_store}, "numba")
    ((_, step),), windows = library.banks, library.stores["s"].entries.windows[:41]
    threads(1)
    alone = np.concatenate([similarities(step, window[None]) for window in windows])
    threads(3)
    assert np.array_equal(similarities(step, windows), alone)


@pytest.mark.model
def test_similarities_are_as_good_as_a_stored_key(build):
    store = build(tiny.ROWS[:4], MODEL, embedder=DEFAULT_EMBEDDER)
    library = open_library(MODEL, {"s": store}, "numba")
    ((bank, step),), windows = library.banks, library.stores["s"].entries.windows
    noise = torch.randint(49_152, (32, 8), generator=torch.Generator().manual_seed(0))
    windows = torch.cat([windows, noise.int(), torch.full((1, 8), -1, dtype=torch.int32)])
    exact = bank.embedder(windows) @ bank.keys.T
    assert np.abs(similarities(step, windows) - exact.numpy()).max() < 2**-11


def test_an_error_on_another_thread_is_raised(threads):
    from vllm_rcd.kernels.cpu.primitives import in_parallel

    threads(2)
    done = []
    in_parallel(done.append, 5)
    assert sorted(done) == [0, 1, 2, 3, 4]
    with pytest.raises(ZeroDivisionError):
        in_parallel(lambda job: 1 / (job - 1), 2)
