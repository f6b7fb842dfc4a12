"""Shape random batches, and compare the results with the reference."""

import random

import numpy as np
import torch

from vllm_rcd.params import MODES, WEIGHTINGS, read_params
from vllm_rcd.shaping import Shaper


def random_request(rng, references, margin):
    """Return a store's name, a history that may or may not be near its keys, and parameters."""
    name = rng.choice(list(references))
    reference = references[name]
    while True:
        history = rng.choice(reference.histories)[-rng.choice([2, 5, 20, 20]) :]
        for _ in range(rng.choice([0, 0, 1, 2, 12])):
            history[rng.randrange(len(history))] = rng.randrange(len(reference.tokenizer))
        options = {
            "alpha": rng.choice([rng.random(), rng.random(), 0.5, 1.0]),
            "tau": rng.choice([0.0, rng.uniform(0.5, 1), rng.uniform(0.7, 1), 0.98]),
            "top_n": rng.choice([None, None, 1, 2, 5, 40, 10**6]),
            "mode": rng.choice(MODES),
            "weighting": rng.choice(WEIGHTINGS),
        }
        if not reference.is_close_call(history, options["tau"], options["top_n"], margin):
            return name, history, options


def random_logits(rows, width, seed):
    generator = torch.Generator().manual_seed(seed)
    logits = 4 * torch.randn(rows, width, generator=generator)
    # Some rows are masked a little and some almost completely, as a grammar would do.
    share = torch.tensor([0, 0.1, 0.99])[torch.randint(3, (rows, 1), generator=generator)]
    logits[:, 1:].masked_fill_(torch.rand(rows, width - 1, generator=generator) < share, -torch.inf)
    return logits


def check_random_batch(library, references, seed, rows=24):
    """Return the options and the number of neighbours of each row that asked for shaping."""
    half = library.banks[0][0].keys.dtype == torch.float16
    # States are stored in float16, so the error is about one float16 step of the largest logit.
    largest = max(np.abs(reference.values).max() for reference in references.values())
    margin, tolerance = (2e-3, largest * 2**-8) if half else (3e-4, largest * 2**-10)
    rng = random.Random(seed)
    requests = [random_request(rng, references, margin) for _ in range(rows)]
    slots = rng.sample(range(2 * rows), rows)
    asking = [row % 4 != 1 for row in range(rows)]
    shaper = Shaper(library, 2 * rows)
    for slot, (name, _, options), asks in zip(slots, requests, asking, strict=True):
        args = {"rcd_store": name} | {f"rcd_{key}": value for key, value in options.items()}
        shaper.admit(slot, read_params({"rcd_store": rng.choice(list(references))}, references))
        shaper.admit(slot, read_params(args if asks else None, references))  # the slot is reused

    size = library.window
    windows = torch.tensor([([-1] * size + history)[-size:] for _, history, _ in requests])
    before = random_logits(rows, next(iter(library.stores.values())).manifest.head.vocab_size, seed)
    after = before.to(library.device, copy=True)
    on_device = windows.to(library.device), torch.tensor(slots, device=library.device)
    counts = shaper.shape(after, *on_device, np.array(slots)).tolist()

    seen = []
    for row, (name, history, options) in enumerate(requests):
        expected, count = references[name].shape(before[row].double().numpy(), history, **options)
        if asking[row]:
            seen.append((options, count))
        if asking[row] and count:
            assert counts[row] == count, options
            np.testing.assert_allclose(after[row].cpu(), expected, atol=tolerance, err_msg=options)
        else:
            assert counts[row] == 0
            assert torch.equal(after[row].cpu(), before[row])
    return seen
