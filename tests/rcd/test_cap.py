"""The cap on the stores' memory, and what the start-up log says of it."""

import logging
import re

import pytest

from rcd_io.errors import InputError
from tests.rcd import tiny
from tests.rcd.conftest import DEVICE
from vllm_rcd.engines.config import configured_cap
from vllm_rcd.engines.loading import held, load_library, logger
from vllm_rcd.models import load_model

LESS = 20_000  # bytes; more than a figure is rounded up by


def loader(model, stores):
    network, tokenizer = load_model(model, DEVICE)
    weight = network.get_output_embeddings().weight.detach()
    return lambda **limits: load_library(stores, tokenizer, weight, DEVICE, 8, model, **limits)


def forms(library):
    return {"whole rows" if bank.values.head is None else "states" for bank, _ in library.banks}


@pytest.fixture(scope="module")
def load(build, tiny_model, tmp_path_factory):
    """Two banks, with enough keys for whole rows to be the larger form."""
    embedder = tiny.save_embedder(tmp_path_factory.mktemp("embedder"), seed=1)
    return loader(tiny_model, {"a": build(), "b": build(embedder=embedder)})


def test_a_cap_falls_back_to_hidden_states_and_then_refuses_with_figures_that_fit(load):
    with pytest.raises(InputError, match=r"\(a, b\) do not fit in max_memory, 1000 B") as refusal:
        load(cap=1000)
    figures = re.findall(r"([\d.]+ .iB) \(keys", str(refusal.value))
    whole, states = (configured_cap({"rcd": {"max_memory": figure}}) for figure in figures)
    for cap, form in [(whole, "whole rows"), (whole - LESS, "states"), (states, "states")]:
        library = load(cap=cap)
        assert forms(library) == {form}
        assert sum(held(library.banks)) <= cap
    with pytest.raises(InputError, match="do not fit"):
        load(cap=states - LESS)


@pytest.mark.skipif(DEVICE.type != "cpu", reason="a GPU goes by its own memory")
def test_with_no_cap_whole_rows_take_at_most_a_twentieth_of_the_memory(load):
    rows = held(load(cap=1 << 40).banks).values
    assert forms(load(host_memory=21 * rows)) == {"whole rows"}
    assert forms(load(host_memory=19 * rows)) == forms(load()) == {"states"}


def test_a_soft_cap_leaves_nothing_to_fall_back_to(build, tmp_path):
    model = tiny.save_model(tmp_path, "gemma2", final_logit_softcapping=5.0)
    with pytest.raises(InputError, match="soft-caps its logits cannot use hidden states"):
        loader(model, {"s": build(tiny.ROWS[:2], model)})(cap=1000)


def test_the_log_names_the_stores_their_memory_and_the_path(load, caplog, monkeypatch):
    monkeypatch.setattr(logger, "handlers", [caplog.handler])
    monkeypatch.setattr(logger, "propagate", False)
    with caplog.at_level(logging.INFO, logger.name):
        library = load(cap=sum(held(load(cap=1 << 40).banks)) - LESS)
    first, second, memory = caplog.messages[-3:]
    for line, name in [(first, "a"), (second, "b")]:
        keys = len(library.stores[name].entries.keys)
        store = rf"{name} \({keys} keys, {library.stores[name].manifest.fingerprint[:8]}\)"
        assert re.search(rf"{store}; values as hidden states; \w+ path", line)
    head = library.banks[0][0].values.head.weight
    assert f"head {head.nbytes / 1024:g} KiB" in memory
    assert "the cap is" in memory
