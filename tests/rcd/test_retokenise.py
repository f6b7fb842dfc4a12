"""Re-tokenising on each path gives exactly the pieces that the real tokenizers give."""

import sys
import unicodedata

import pytest
import torch
from transformers import AutoTokenizer

from tests.conftest import MODEL
from tests.rcd import tiny
from tests.rcd.conftest import DEVICE
from tests.rcd.paths import require_numba
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER
from vllm_rcd.windows import NeedsHost
from vllm_rcd.windows.retokeniser import read_retokeniser

PATHS = ["torch", "numba", "kernels"]

AWKWARD = (
    "a\0b\x07c\u200bd\xade\ufffdf\u2028g\x85h\xa0i\r\n\tj " + "é" * 101 + " " + "a" * 100 + " "
)
TEXT = tiny.MULTILINGUAL + unicodedata.normalize("NFD", tiny.MULTILINGUAL) + AWKWARD


def sliding(tokenizer, text, window=8, step=1):
    tokens = tokenizer.encode(text, add_special_tokens=False, verbose=False)
    return torch.tensor([-1] * window + tokens).unfold(0, window, step)


def random_windows(tokenizer, count):
    """Return windows that include single bytes, special tokens, placeholders and padding ids."""
    generator = torch.Generator().manual_seed(0)
    windows = torch.randint(-1, len(tokenizer) + 3, (count, 8), generator=generator)
    windows[::2] = torch.randint(-1, 280, windows[::2].shape, generator=generator)
    return windows


def assert_agrees(source, target, windows, path, limit=256):
    device = torch.device("cpu") if path == "numba" else DEVICE
    run = tables = read_retokeniser(source, target, limit, device)
    if path == "numba":
        require_numba()
        from vllm_rcd.kernels.cpu.retokeniser import read_tables, retokenise

        def run(chunk):
            spans = torch.full([len(chunk)], chunk.shape[1], dtype=torch.int32)
            pieces, counts = retokenise(read_tables(tables), chunk.numpy(), spans.numpy())
            return pieces[:, : counts.max()], counts

    if path == "kernels":
        pytest.importorskip("triton")
        from vllm_rcd.kernels.gpu.retokeniser import KernelRetokeniser

        # The interpreter's time grows with the number of programs, not of lanes.
        wide = 2 ** min(len(windows).bit_length(), 13), 2 if len(windows) > 100 else 16
        layout = () if DEVICE.type == "cuda" else wide
        kernels = KernelRetokeniser(tables, 8192, windows.shape[1], DEVICE, *layout)

        def run(chunk):
            return kernels(chunk, torch.full_like(chunk[:, 0], chunk.shape[1]).contiguous())

    size = len(source)
    # Sort by length, because a chunk takes as long as its longest row.
    known = [[token for token in row if 0 <= token < size] for row in windows.tolist()]
    texts = source.backend_tokenizer.decode_batch(known, skip_special_tokens=True)
    order = torch.tensor([len(text.encode()) for text in texts]).argsort()
    for rows in order.split(8192):
        pieces, counts = run(windows[rows].to(device, torch.int32))
        ours = [row[:count] for row, count in zip(pieces.tolist(), counts.tolist(), strict=True)]
        chunk = [texts[row] for row in rows.tolist()]
        real = target(chunk, truncation=True, max_length=limit)["input_ids"]
        wrong = [text for text, a, b in zip(chunk, ours, real, strict=True) if a != b]
        assert wrong == []


@pytest.mark.model
@pytest.mark.parametrize("path", PATHS)
def test_on_over_100_000_windows_of_real_documents(shared, path):
    source, target = map(AutoTokenizer.from_pretrained, (MODEL, DEFAULT_EMBEDDER))
    files = ["no-vaktholdforskriften.md", "de-offshore-bergverordnung.md"]
    files += ["us-29cfr1910.147-lockout-tagout.md", "nist-sp800-63b-sec5-authenticators.md"]
    text = "".join((shared / "data" / "documents" / name).read_text("utf-8") for name in files)
    windows = sliding(source, text + TEXT)
    assert len(windows) > 100_000
    interpreted = path == "kernels" and DEVICE.type == "cpu"  # slow, so it takes a sample
    assert_agrees(source, target, windows[:: 13 if interpreted else 1], path)


@pytest.mark.model
@pytest.mark.parametrize(
    ("model", "embedder"),
    [(MODEL, DEFAULT_EMBEDDER), ("openai-community/gpt2", "google-bert/bert-base-cased")],
)
@pytest.mark.parametrize("path", PATHS)
def test_on_many_scripts_and_random_tokens(model, embedder, path):
    source, target = map(AutoTokenizer.from_pretrained, (model, embedder))
    windows = torch.cat([sliding(source, TEXT), random_windows(source, 4000)])
    assert_agrees(source, target, windows, path)


@pytest.mark.parametrize("make", [tiny.byte_level_tokenizer, tiny.byte_fallback_tokenizer])
@pytest.mark.parametrize("path", PATHS)
def test_on_both_families_of_tokenizer(make, tiny_embedder, path):
    source, target = make(), AutoTokenizer.from_pretrained(tiny_embedder)
    text = sliding(source, TEXT)
    corrupted = text.clone()
    corrupted[:, 3] = random_windows(source, len(text))[:, 0]
    windows = torch.cat([text, corrupted, random_windows(source, 3000)])
    assert_agrees(source, target, windows, path)


@pytest.mark.parametrize("path", PATHS)
def test_long_words_and_the_embedders_limit(tiny_embedder, path):
    source, target = tiny.byte_level_tokenizer(), AutoTokenizer.from_pretrained(tiny_embedder)
    source.add_tokens(["a" * 25])
    long = len(source) - 1
    letter, space, stranger = source.convert_tokens_to_ids(["a", "Ġ", "~"])
    rows = [[long] * 4 + tail for tail in ([space] * 2, [letter, space], [space, stranger])]
    rows.append([letter, space, long, long, long, source.convert_tokens_to_ids("7")])
    for limit in (256, 40, 3):
        assert_agrees(source, target, torch.tensor(rows), path, limit)


@pytest.mark.model
@pytest.mark.parametrize("path", PATHS)
def test_on_every_character_that_unicode_names(path):
    source, target = tiny.byte_level_tokenizer(300), AutoTokenizer.from_pretrained(DEFAULT_EMBEDDER)
    chars = [char for char in map(chr, range(sys.maxunicode)) if unicodedata.name(char, "")]
    chars = chars[:: 1 if path == "torch" else 7]
    rows = source([f"a{char}b" for char in chars], add_special_tokens=False)["input_ids"]
    assert_agrees(source, target, torch.tensor([([-1] * 6 + row)[-6:] for row in rows]), path)


def test_another_kind_of_tokenizer_is_refused_with_the_reason():
    source = tiny.byte_level_tokenizer()
    with pytest.raises(NeedsHost, match="is BPE, not BERT's WordPiece"):
        read_retokeniser(source, source, 256, DEVICE)
