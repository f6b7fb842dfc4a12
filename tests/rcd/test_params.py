"""Reading the `rcd_*` parameters of a request."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcd_io.errors import InputError
from vllm_rcd.params import Params, read_params

STORES = ["s", "2024"]


def test_the_defaults():
    expected = Params("s", alpha=0.5, tau=0.7, top_n=None, mode="linear", weighting="similarity")
    assert read_params({"rcd_store": "s"}, STORES) == expected


@pytest.mark.parametrize(
    "args",
    [
        None,
        {},
        {"theirs": 1},
        {"rcd_store": None},
        {"rcd_alpha": 0},
        {"rcd_store": "s", "rcd_alpha": "0"},
    ],
)
def test_asking_for_nothing(args):
    assert read_params(args, STORES) is None


def test_unambiguous_values_are_converted():
    args = {"rcd_store": 2024, "rcd_alpha": 1, "rcd_tau": " 0.25", "rcd_top_n": ["3.0"]}
    args |= {"rcd_mode": "Delta", "rcd_weighting": ["uniform"]}
    assert read_params(args, STORES) == Params("2024", 1.0, 0.25, 3, "delta", "uniform")


@pytest.mark.parametrize(
    ("key", "values"),
    [
        ("rcd_store", ["", "S", "./s", ["s", "s"], {"s": 1}, True]),
        ("rcd_alpha", [-0.1, 1.5, "nan", float("inf"), "half", True, [0.1, 0.2], [], 10**400]),
        ("rcd_tau", [-1, 1.01, float("nan"), ""]),
        ("rcd_top_n", [0, -1, 2.5, "inf", "all"]),
        ("rcd_mode", ["", 1, "prob-interp"]),
        ("rcd_weighting", ["cosine", 0]),
        ("rcd_guard", ["{}"]),
    ],
)
def test_a_bad_value_is_refused_by_name(key, values):
    for value in values:
        with pytest.raises(InputError, match=f"^{key} "):
            read_params({"rcd_store": "s", key: value}, STORES)


@pytest.mark.parametrize("key", ["rcd_stor", "RCD_STORE", "rcd-store", "rcdstore"])
def test_a_misspelt_key_is_not_ignored(key):
    with pytest.raises(InputError, match="did you mean rcd_store"):
        read_params({key: "s"}, STORES)


def test_settings_without_a_store_are_not_ignored():
    with pytest.raises(InputError, match="rcd_tau would do nothing without rcd_store"):
        read_params({"rcd_tau": 0.5}, STORES)


flat = st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.floats(0, 1)
keys = st.sampled_from(["alpha", "tau", "top_n", "mode", "weighting", "store"]) | st.text()


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.dictionaries(keys.map("rcd_{}".format), flat | st.lists(flat), max_size=2))
def test_any_request_is_either_valid_or_refused_briefly(args):
    try:
        params = read_params({"rcd_store": "s"} | args, STORES)
    except InputError as error:
        assert len(str(error)) < 500
    else:
        assert params is None or (0 < params.alpha <= 1 and 0 <= params.tau <= 1)
