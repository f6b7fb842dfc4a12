import errno

import numpy as np
import pytest
import torch

from rcd_io.errors import InputError
from tests.rcd import tiny
from tests.rcd.paths import open_library
from tests.rcd.reference import Reference
from vllm_rcd import inspect_store
from vllm_rcd.stores import build as building
from vllm_rcd.stores.build import Draft
from vllm_rcd.stores.store import load_store


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir() if file.is_file()}


@pytest.fixture
def small_parts(monkeypatch):
    monkeypatch.setattr(building, "_PART_TOKENS", 120)


@pytest.fixture
def forced(monkeypatch):
    """The pairs put through the model so far. The build is interrupted at pair `forced.stop`."""

    class Forced(list):
        stop = None

    seen, force = Forced(), building.force

    def watched(model, examples, advance):
        if any(example.pair == seen.stop for example in examples):
            raise KeyboardInterrupt
        seen.extend(example.pair for example in examples)
        return force(model, examples, advance)

    monkeypatch.setattr(building, "force", watched)
    return seen


def test_nothing_is_lost_beyond_16_bit_rounding(build, tiny_model, tiny_embedder, small_parts):
    path = build(window=30)  # longer than the prompts
    reference = Reference(tiny_model, tiny_embedder, tiny.ROWS, window=30)
    store = load_store(path)
    assert len(store.manifest.parts) > 3
    entries = store.entries
    np.testing.assert_allclose(entries.keys.double(), reference.keys, atol=2**-11)
    assert entries.next_tokens.tolist() == reference.next_tokens
    assert entries.windows.tolist() == [([-1] * 30 + h)[-30:] for h in reference.histories]
    assert entries.pairs.unique_consecutive().tolist() == list(range(len(tiny.ROWS)))
    ((bank, _),) = open_library(tiny_model, {"s": path}).banks
    logits = bank.values.retrieve(torch.eye(len(entries.keys)))
    assert np.abs(logits.numpy() - reference.values).max() < 2**-11 * np.abs(reference.values).max()


def test_10_000_keys_of_a_7b_model_take_under_150_mb(build, tmp_path, tiny_embedder):
    # The size on disk depends on the hidden size alone, so this has Qwen2.5-7B's.
    model = tiny.save_model(tmp_path / "wide", hidden_size=3584, num_hidden_layers=1)
    facts = inspect_store(build(tiny.ROWS * 2, model))
    for_minilm = 2 * (384 - facts["key_size"])
    assert (facts["bytes"] / facts["keys"] + for_minilm) * 10_000 < 90e6


def test_the_limit_counts_pairs_and_reads_no_further(build):
    rows = [{"question": "Who?", "answers": ["Me.", "You."]}, tiny.ROWS[0], {"broken": 1}]
    facts = inspect_store(build(iter(rows), limit=2))
    assert (facts["pairs"], facts["answers"]) == (2, 3)


def test_an_interrupted_build_leaves_no_store_and_goes_on_later(
    build, tmp_path, small_parts, forced
):
    forced.stop = 9
    with pytest.raises(KeyboardInterrupt):
        build(out=tmp_path / "store")
    assert forced
    assert not (tmp_path / "store").exists()
    forced.stop = None
    build(out=tmp_path / "store")
    assert forced == list(range(len(tiny.ROWS)))  # each once
    assert [file.name for file in tmp_path.iterdir()] == ["store"]
    assert contents(tmp_path / "store") == contents(build())


def test_an_old_store_stays_whole_until_it_is_replaced(build, tmp_path, small_parts, forced):
    old = contents(build(tiny.ROWS[:2], out=tmp_path / "store"))
    (tmp_path / "store" / "notes.txt").write_bytes(b"mine")
    forced.stop = 9
    with pytest.raises(KeyboardInterrupt):
        build(out=tmp_path / "store")
    assert contents(tmp_path / "store") == old | {"notes.txt": b"mine"}
    forced.stop = None
    build(tiny.ROWS[4:], out=tmp_path / "store")  # other pairs: the draft must not be reused
    assert contents(tmp_path / "store") == contents(build(tiny.ROWS[4:])) | {"notes.txt": b"mine"}


def test_a_folder_that_exists_is_all_that_is_written_to(build, tmp_path, small_parts, forced):
    (out := tmp_path / "volume").mkdir()
    forced.stop = 9
    with pytest.raises(KeyboardInterrupt):
        build(out=out)
    assert list(tmp_path.iterdir()) == [out]
    forced.stop = None
    build(out=out)
    assert forced == list(range(len(tiny.ROWS)))
    assert {file.name for file in out.iterdir()} == set(contents(build()))


def test_two_builds_cannot_write_one_store(build, tmp_path):
    with Draft(tmp_path / "store", "first"), pytest.raises(InputError, match="another build"):
        build(out=tmp_path / "store")


def test_a_folder_that_is_not_a_store_is_never_replaced(build, tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    for out in (tmp_path, tmp_path / "thesis.txt"):
        with pytest.raises(InputError, match="exists and is not a store"):
            build(out=out)
    assert contents(tmp_path) == {"thesis.txt": b"years of work"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 0}, "window must be from 1 to 63"),
        ({"values": "states"}, "values must be logits or corrections"),
        ({"limit": 0}, "limit must be 1 or more"),
        ({"pairs": []}, "no pairs"),
        (
            {"pairs": [tiny.ROWS[0], {"question": "q", "answer": "~" * 3000}]},
            "pair 2: 3,0.. tokens",
        ),
        ({"device": "abacus"}, "cannot use device"),
        ({"model": "./no/such/folder"}, "cannot load the model"),
        ({"embedder": "./no/such/folder"}, "cannot load the embedder"),
    ],
)
def test_bad_input_is_named_and_leaves_nothing(build, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        build(out=tmp_path / "store", **options)
    assert list(tmp_path.iterdir()) == []


def test_a_full_disk_leaves_the_earlier_store_whole(build, monkeypatch):
    store = build(tiny.ROWS[:2])
    before = inspect_store(store)

    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=r"No space left on device: .*part-00000"):
        build(tiny.ROWS[:3], out=store)
    assert inspect_store(store) == before
