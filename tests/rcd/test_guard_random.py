"""The guard against the plain reference, with random rules, on the host and in Triton."""

import random

import numpy as np
import pytest
import torch

from tests.rcd import guards
from tests.rcd.conftest import DEVICE

SLOTS = 6
EVENTS = {
    "on", "said", "left", "forced", "next", "moved", "barred", "lost", "end", "line", "all masked",
    "nothing left",
}  # fmt: skip


def run(path, name, seed, steps, scope="text"):
    """Run steps in which requests arrive, leave, wait, go back and draft. Return the cases seen."""
    rng, (vocabulary, words) = random.Random(seed), guards.family(name)
    guard, in_slot, events = guards.open_guard(path, vocabulary, SLOTS), {}, set()
    for _ in range(steps):
        batch, rows = [], []
        for slot in rng.sample(range(SLOTS), 4):
            if slot not in in_slot or rng.random() < 0.2:
                request = in_slot[slot] = guards.RandomRequest(rng, words, scope)
                request.asks = rng.random() < 0.9
                request.output += request.more(rng.choice([0, 0, 5]))  # as after preemption
                own = guards.follower(vocabulary, request.rules, request.stop_tokens, scope=scope)
                guard.admit(slot, own if request.asks else None)
            else:
                request = in_slot[slot]
                if request.output[-1:] == [-1]:
                    request.output[-1] = rng.choice(request.known)
                request.output += request.more(rng.choice([0, 1, 1, 1, 3]))
            output = request.output[: rng.choice([None] * 9 + [-2])]
            drafts = request.more(rng.choice([0, 0, 2]))
            batch.append((slot, request.prompt, output, drafts))
            rows += [(request, output + drafts[:n]) for n in range(len(drafts) + 1)]

        before = torch.stack([request.logits() for request, _ in rows])
        after = guards.guarded(guard, before, SLOTS, batch)
        for (request, output), old, new in zip(rows, before, after, strict=True):
            if not request.asks:
                assert torch.equal(new, old)
                continue
            expected = request.reference.guard(old, request.prompt, output)
            case = f"{request.rules} after {request.prompt} and {output}"
            np.testing.assert_allclose(new, expected, atol=1e-4, err_msg=case)
            assert new.max() > -np.inf
            assert not (new > old)[old == -np.inf].any()
            events |= request.reference.events
    return events


@pytest.mark.parametrize("path", guards.PATHS)
def test_agrees_with_the_reference(path):
    steps = 12 if path == "kernels" and DEVICE.type == "cpu" else 150
    assert run(path, "byte_level", 0, steps) | run(path, "byte_fallback", 1, steps) == EVENTS


@pytest.mark.parametrize("path", guards.PATHS)
def test_agrees_with_the_reference_on_emphasised_text(path):
    steps = 6 if path == "kernels" and DEVICE.type == "cpu" else 100
    assert "emphasised" in run(path, "byte_level", 2, steps, "answer")
