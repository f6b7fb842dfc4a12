"""Reading `rcd_guard`: the error messages, and that accepted rules fit the GPU's table."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcd_io.errors import InputError
from tests.rcd import guards
from tests.rcd.guards import as_json
from vllm_rcd.guarding.program import compile_rules
from vllm_rcd.guarding.rules import read_rules
from vllm_rcd.kernels.gpu import guard_table as table
from vllm_rcd.params import Params, read_params

BAR = {"from": [" must"]}


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ({"version": 1, "rules": []}, "must be one JSON string"),
        ("", "is not valid JSON"),
        ("[" * 60_000, "is not valid JSON"),
        ('{"version": ' + "1" * 5000 + "}", "is not valid JSON"),
        ("[]", 'must be {"version": 1'),
        ('{"version": 2, "rules": []}', "has version 2; this plugin reads 1"),
        ('{"version": true, "rules": []}', "has version True"),
        ('{"version": 1, "rule": []}', 'must be {"version": 1'),
        (as_json(BAR, scope="reply"), 'must have the scope "text" or "answer", not \'reply\''),
        (as_json(BAR | {"after": ["**"]}, scope="answer"), "looks for nothing but *"),
        (as_json(BAR | {"in": list(map(str, range(24)))}, scope="answer"), "25 states"),
        (as_json({"from": ["x"] * 851}, scope="answer"), "1,702 phrases; the limit is 1,700"),
        (as_json(BAR, "x"), "rule 2 must be an object"),
        (as_json({}), "rule 1 must have exactly one of"),
        (as_json(BAR | {"on": ["x"]}), "must have exactly one of"),
        (as_json(BAR | {"unless": ["x"]}), "has 'unless', but \"from\" goes with after, in"),
        (as_json({"say": ["x"], "next": "a", "after": ["y"]}), "has 'after'"),
        (as_json({"say": ["x"]}), 'needs "next"'),
        (as_json({"hold": "end"}), 'needs "to"'),
        (as_json(BAR | {"next": "a"}), 'needs "to"'),
        (as_json({"hold": ["end"], "to": "."}), 'must hold "end" or "line"'),
        (as_json({"from": " must"}), 'needs a list of texts for "from"'),
        (as_json({"from": [""]}), "none empty"),
        (as_json(BAR | {"in": []}), 'would do nothing with an empty "in"'),
        (as_json(BAR | {"to": [" may"]}), 'needs some text for "to"'),
        (as_json({"from": ["\ud800"]}), "half a surrogate pair"),
        (as_json({"from": ["å" * 25]}), "has 50 bytes in 'å"),
        (as_json(BAR) + " " * 65_536, "bytes of JSON; the limit is 65,536"),
        (as_json(*[BAR] * 257), "257 rules; the limit is 256"),
        (as_json(BAR | {"in": list(map(str, range(32)))}), "33 states; the limit is 32"),
        (as_json({"from": ["x"] * 2000, "to": "y"}), "2,001 phrases"),
        (as_json({"say": ["x"] * 257, "next": "a"}), '257 phrases of "say"'),
        (as_json(BAR | {"to": "x" * 16_385}), '16,385 bytes of "say" and "to"'),
        (as_json({"from": ["x" * 48] * 683}), "32,784 bytes of contexts"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_fault_is_named_briefly(text, fault):
    with pytest.raises(InputError, match=f"^rcd_guard .*{re.escape(fault)}") as refusal:
        read_params({"rcd_guard": text}, [])
    assert len(str(refusal.value)) < 300


def test_a_guard_needs_no_store_and_works_with_alpha_0():
    text = as_json(BAR | {"to": None, "after": []})
    rules = read_rules(text)
    for args in ({}, {"rcd_alpha": 0}, {"rcd_store": "s", "rcd_alpha": 0}):
        assert read_params({"rcd_guard": [text]} | args, ["s"]) == Params(None, guard=rules)
    assert read_params({"rcd_guard": text, "rcd_store": "s"}, ["s"]) == Params("s", guard=rules)
    with pytest.raises(InputError, match=r"^rcd_tau would do nothing without rcd_store"):
        read_params({"rcd_guard": text, "rcd_tau": 0.5}, [])


def test_rules_are_read_without_torch():
    script = "import sys, vllm_rcd.params; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_the_same_string_is_compiled_once():
    vocabulary, _ = guards.family()
    first, second = (compile_rules(read_rules(as_json(BAR)), vocabulary) for _ in range(2))
    assert first is second


@pytest.mark.parametrize("name", ["byte_level", "byte_fallback"])
def test_the_largest_rules_fit_the_table_at_a_token_a_byte(name):
    said = {"say": ["~" * 63] * 256, "next": "a"}
    moves = [{"from": [f"{n:~>22}" for n in range(5)], "to": "~"} for _ in range(254)]
    rules = [said, *moves, {"from": [f"{n:~>21}" for n in range(220)]}]
    words = table.pack(guards.follower(guards.family(name)[0], rules, range(200)))
    assert 0.9 * table.WIDTH < len(words) <= table.WIDTH


text = st.text(max_size=6) | st.sampled_from(["start", "end", "line", "</s>", "\n", " must"])
junk = st.recursive(st.none() | st.integers() | text, lambda inner: st.lists(inner, max_size=2))
phrases = st.lists(text, min_size=1, max_size=3)
shapes = [{"on": phrases, "next": text}, {"say": phrases, "next": text}, {"from": phrases}]
shapes += [{"from": phrases, "to": text}, {"hold": text, "to": text}]
keys = st.sampled_from(["in", "on", "say", "from", "to", "hold", "next", "after", "unless_after"])


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.one_of(map(st.fixed_dictionaries, shapes)), st.dictionaries(keys, junk, max_size=1))
def test_any_rule_is_either_refused_or_runs(rule, extra):
    try:
        read_rules(json.dumps({"version": 1, "rules": [rule | extra]}))
    except InputError:
        return
    for name in ("byte_level", "byte_fallback"):
        follower = guards.follower(guards.family(name)[0], [rule | extra])
        assert len(table.pack(follower)) <= table.WIDTH
        assert follower.cursor([5], [6, 7]).state < 32


def test_a_cached_rule_gets_the_states_and_limits_of_each_guard():
    def read(*rules):
        return read_rules(json.dumps({"version": 1, "rules": rules})).rules

    shared = {"in": ["b"], "say": ["x" * 1800], "next": "c"}
    assert read(shared)[0][1:] == (0b10, 2)
    assert read({"on": ["."], "next": "c"}, shared)[1][1:] == (0b100, 1)
    with pytest.raises(InputError, match='18,000 bytes of "say" and "to"'):
        read(*[shared] * 10)
