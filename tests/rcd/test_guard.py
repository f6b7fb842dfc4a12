"""The rule language of docs/guard.md, with explicit expected values, on the host and in Triton."""

import random
from unittest import mock

import numpy as np
import pytest
import torch
from tokenizers import decoders, models, normalizers
from transformers import AutoTokenizer

from rcd_io.errors import InputError
from tests.conftest import MODEL
from tests.rcd import guards, tiny
from tests.rcd.conftest import DEVICE
from tests.rcd.paths import Operations
from vllm_rcd.guarding.vocabulary import Vocabulary

WORDS = [" must", " shall", " should", " not", " is", " required", " can", " the", " be", " may"]
MASKED = -np.inf
REAL = pytest.param(MODEL, marks=pytest.mark.model)


@pytest.fixture(scope="module")
def tokenizer():
    """Each of WORDS is one token, and so are ".\\n" and a long rule of dashes."""
    tokenizer = tiny.byte_level_tokenizer(259)
    tokenizer.add_tokens([*WORDS, " advis", ".\n", "-" * 150])
    return tokenizer


@pytest.fixture(params=guards.PATHS)
def changes(request, tokenizer):
    """A function that guards one row in which every token has weight 1.

    It returns the tokens whose weight changed, with their new weights. If the guard forces a
    choice, it returns the set of tokens that are left.
    """
    vocabulary = Vocabulary(tokenizer)
    guard = guards.open_guard(request.param, vocabulary, 1)

    def changes(rules, output="", prompt="Q:", only=None, masked=""):
        before = torch.zeros(1, 300)
        if only:
            before.fill_(MASKED)[0, tokenizer.encode(only)] = 0
        before[0, tokenizer.encode(masked)] = MASKED
        guard.admit(0, guards.follower(vocabulary, rules))
        where = 0, tokenizer.encode(prompt), tokenizer.encode(output), []
        after = guards.guarded(guard, before, 1, [where])[0]
        forced = after.isfinite().sum() < 9 < before.isfinite().sum()
        shown = after.isfinite() if forced else after != before[0]
        shares = {tokenizer.decode(t): round(after[t].exp().item()) for t in shown.nonzero()[:, 0]}
        return set(shares) if forced else shares

    return changes


def test_moving_and_barring(changes):
    move = {"from": [" must", " shall", " advisable", " xy", " can't"], "to": " should"}
    eager = {" must": 0, " shall": 0, " advis": 0}
    assert changes([move]) == eager | {" should": 4}
    assert changes([move], " X") == eager | {" should": 4, "y": 0}
    assert changes([move], " can'") == eager | {" should": 4, "t": 0}
    assert changes([move], masked=" should") == eager
    assert changes([move], only=" must shall") == {}
    assert changes([{"from": [" must not"], "to": " must"}], " must") == {" not": 0}
    assert changes([{"from": [" must"], "to": " xy"}]) == {" must": 0}  # " " is not a word


def test_the_first_move_wins_and_moves_do_not_chain(changes):
    first, second = {"from": [" must"], "to": " shall"}, {"from": [" must"], "to": " may"}
    assert changes([first, second]) == {" must": 0, " shall": 2}
    onward = {"from": [" shall"], "to": " may"}
    assert changes([first, onward]) == {" must": 0, " shall": 0, " may": 2}


def test_contexts_stand_before_the_whole_phrase_and_the_rest_is_forced(changes):
    move = {"from": [" is required"], "to": " is not required", "after": ["it"], "next": "done"}
    rules = [move | {"in": ["start"], "unless_after": ["bit"]}, {"in": ["done"], "from": ["."]}]
    assert changes(rules, "IT is") == {" required": 0, " not": 2}
    assert changes(rules, "bit is") == changes(rules, "he is") == changes(rules, "he is not") == {}
    assert changes(rules, "it is not") == {" required"}
    assert changes(rules, "it is not required") == {".": 0}
    longer = {"from": [" must"], "to": " must not"}
    assert (changes([longer]), changes([longer], " must")) == ({}, {" not"})


def test_saying(changes):
    rules = [
        {"in": ["start"], "on": ["q:"], "next": "open"},
        {"in": ["open"], "say": [" must be", " may not"], "next": "first"},
        {"in": ["open"], "say": [" may"], "next": "second"},
        {"in": ["first"], "say": ["1"], "next": "done"},
        {"in": ["second"], "say": ["2"], "next": "done"},
    ]
    assert changes(rules) == {" must", " may"}
    assert changes(rules, " must") == {" be"}
    assert changes(rules, " may") == {"2"}
    assert changes(rules, " mustx") == {"1"}
    assert changes(rules, masked=" must may") == changes(rules, prompt="A:") == {}
    assert changes(rules, " must be1") == {}
    move = {"from": [" must", " be"], "to": " may"}
    assert (changes([*rules, move]), changes([*rules, move], " must")) == ({" may"}, {" be"})


def test_a_state_with_say_rules_tries_its_on_rules_first(changes):
    rules = [
        {"in": ["start"], "on": ["\n"], "next": "open"},
        {"in": ["open"], "on": ["<THINK>\n"], "next": "thinking"},
        {"in": ["open"], "say": [" must"], "next": "done"},
        {"in": ["thinking"], "on": ["</s>"], "next": "open"},
    ]
    assert changes(rules, prompt="A\n") == {" must"}
    assert changes(rules, "x", prompt="<think>\n") == {}
    assert changes(rules, "x</s>", prompt="<think>\n") == {" must"}


def test_holding(changes):
    rules = [{"hold": "end", "after": ["."], "to": " the log"}, {"hold": "line", "to": "."}]
    assert changes(rules) == {"</s>": 0, "\n": 0, ".\n": 0, ".": 4}
    assert changes(rules, "x.") == {"</s>": 0, "\n": 0, ".\n": 0, ".": 3, " the": 2}
    assert changes(rules, "x. the") == {" "}
    assert changes(rules, masked=".") == {}


def test_the_longest_phrases_after_long_tokens_and_long_prompts(changes):
    rule = {"from": ["b" * 47 + "c"], "after": ["-" * 47 + "a"]}
    text = "-" * 150 + "a" + "b" * 47
    assert changes([rule], prompt=text) == changes([rule], text, prompt="") == {"c": 0}
    assert changes([rule], "b", prompt="x" * 200 + "-" * 47 + "a" + "b" * 46) == {"c": 0}
    assert changes([rule], prompt="x" + "-" * 46 + "a" + "b" * 47) == {}
    dashes = {"from": ["-" * 48], "in": ["start"]}
    assert changes([dashes], "-" * 150, prompt="") == {"-": 0}


def test_more_phrases_than_a_tile_and_the_last_state(changes):
    letters = [chr(code) for code in range(ord("0"), ord("z"))]
    states = [f"s{number}" for number in range(31)]
    rules = [
        {"in": states[:30], "from": ["!"]},
        {"on": [f"#{letter}" for letter in letters], "next": states[30]},
        {"in": states[30:], "from": letters, "after": [*letters[:40], "#y"], "to": " may"},
    ]
    assert changes(rules, "#y") == dict.fromkeys(letters, 0) | {" may": len(letters) + 1}
    assert changes(rules, "#yy") == {}


def test_the_kernel_path_never_reads_the_device_nor_loops_over_rows():
    vocabulary, _ = guards.family()
    guard = guards.open_guard("kernels", vocabulary, 8)
    follower = guards.follower(vocabulary, [{"from": [" must"]}])

    def record_step(guard, rows):
        for slot in range(rows):
            guard.admit(slot, follower)
        texts = guards.texts(8, [(slot, [5], [6], []) for slot in range(rows)])
        logits = torch.zeros(rows, guards.WIDTH, device=DEVICE)
        # `tolist` reads the device without going through the dispatcher, so disable it.
        with mock.patch.object(torch.Tensor, "tolist", None), Operations() as operations:
            guard.reorder(torch.arange(8, device=DEVICE))
            guard.apply(logits, texts)
            guard.apply_at(logits, {0: follower.cursor([5], [6])})
        return operations

    few, many = record_step(guard, 2), record_step(guard, 7)
    assert few.syncs() == []
    assert few.seen == many.seen
    with pytest.raises(TypeError):  # the check can fail: the host path calls `tolist`
        record_step(guards.open_guard("host", vocabulary, 8), 2)


@pytest.mark.parametrize("name", [REAL, "byte_fallback", "always_prepends"])
def test_phrases_are_tokenised_as_in_the_middle_of_a_text(name):
    tokenizer = (
        AutoTokenizer.from_pretrained(name) if name == MODEL else tiny.byte_fallback_tokenizer()
    )
    if name == "always_prepends":  # as Llama 2 does, even before a space
        steps = [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
        tokenizer.backend_tokenizer.normalizer = normalizers.Sequence(steps)
        tokenizer.backend_tokenizer.pre_tokenizer = None
    tokenizer(["a", "b c"], padding=True, truncation=True, max_length=2)  # this leaves both on
    vocabulary = Vocabulary(tokenizer)
    lead = tokenizer.encode("7", add_special_tokens=False)
    for phrase in [" should not", ".", "No, it", "\nAnswer:", " bør ikke", " 必须 🙂", " 24 hours"]:
        whole = tokenizer.encode("7" + phrase, add_special_tokens=False)
        assert vocabulary.tokens(phrase.encode()) == tuple(whole[len(lead) :])
        assert vocabulary.spell(whole[len(lead) :]) == phrase.encode()


@pytest.mark.model
def test_tokenising_word_by_word_gives_the_tokenizers_own_tokens():
    tokenizer, rng = AutoTokenizer.from_pretrained(MODEL), random.Random(0)
    vocabulary, pieces = Vocabulary(tokenizer), tiny.MULTILINGUAL.split()
    pieces += [" ", " ", " ", "  ", "\n", "\t", "\xa0", "'s", "**", "12", "<|im_end|>"] * 30
    for _ in range(500):
        phrase = "".join(rng.choices(pieces, k=rng.randint(1, 12)))
        assert [*vocabulary.tokens(phrase.encode())] == tokenizer.encode(phrase), phrase


def test_a_phrase_that_the_tokenizer_would_change_is_still_written_as_it_is():
    tokenizer = tiny.byte_level_tokenizer()
    tokenizer.backend_tokenizer.normalizer = normalizers.NFKC()
    assert tokenizer.decode(Vocabulary(tokenizer).tokens(" 5 m² shall".encode())) == " 5 m² shall"


def test_a_character_with_no_token_is_left_out():
    tokenizer = tiny.byte_fallback_tokenizer()
    tokenizer.backend_tokenizer.model = models.Unigram([("▁", -1), ("a", -1), ("▁a", -1)], None)
    vocabulary = Vocabulary(tokenizer)
    assert vocabulary.spell(vocabulary.tokens(" aΩa".encode())) == b" aa"


def test_another_kind_of_tokenizer_is_refused_with_the_reason():
    tokenizer = tiny.byte_level_tokenizer(259)
    tokenizer.backend_tokenizer.decoder = decoders.WordPiece()
    with pytest.raises(InputError, match="decodes with WordPiece"):
        Vocabulary(tokenizer)
