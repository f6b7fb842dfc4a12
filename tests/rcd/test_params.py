import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rcd_io.errors import InputError
from vllm_rcd.engines.config import configured_cap, configured_stores, refuse_misspellings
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


def test_what_is_unambiguous_is_coerced():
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


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.dictionaries(keys.map("rcd_{}".format), flat | st.lists(flat), max_size=2))
def test_any_request_is_either_sound_or_refused_briefly(args):
    try:
        params = read_params({"rcd_store": "s"} | args, STORES)
    except InputError as error:
        assert len(str(error)) < 500
    else:
        assert params is None or (0 < params.alpha <= 1 and 0 <= params.tau <= 1)


def test_stores_come_from_the_environment_and_the_config(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("RCD_STORES", " a = one, b=x=y ,c=old,")
    stores = configured_stores({"rcd": {"stores": {"c": tmp_path / "new"}}, "theirs": 1})
    assert stores == {"a": tmp_path / "one", "b": tmp_path / "x=y", "c": tmp_path / "new"}


@pytest.mark.parametrize(
    ("variable", "config", "message"),
    [
        ("store", {}, "has no name"),
        ("a=x,a=y", {}, "names a twice"),
        ("a=", {}, "needs a path"),
        ("a/b=x", {}, "a store's name takes"),
        ("", {"rcd": "store"}, "must be"),
        ("", {"rcd": {"store": {}}}, "unknown key 'store'; did you mean stores"),
        ("", {"rcd": {"maxMemory": 1}}, "did you mean max_memory"),
        ("", {"rcd": {"alpha": 1}}, "unknown key 'alpha'; known are stores, max_memory"),
        ("", {"rcd": {"stores": ["x"]}}, "must map names to paths"),
    ],
)
def test_a_bad_configuration_is_named(monkeypatch, variable, config, message):
    monkeypatch.setenv("RCD_STORES", variable)
    with pytest.raises(InputError, match=message):
        configured_stores(config)


@pytest.mark.parametrize(
    ("sizes", "expected"),
    [
        (["2GB", "2 gb", "2Gb", "2g", "2000MB", " 2000000000 ", 2_000_000_000, 2e9], 2 * 10**9),
        (["1.5GiB", "1.5 gib", "1.5Gi", "1.5G", "1536M", "1536\xa0MiB", "1610612736B"], 3 << 29),
        ([".5kB", "0.5 KB"], 500),
        (["0", 0], 0),
    ],
)
def test_a_cap_is_read_as_people_write_it(monkeypatch, sizes, expected):
    for size in sizes:
        monkeypatch.setenv("RCD_MAX_MEMORY", "1TB")
        assert configured_cap({"rcd": {"max_memory": size}}) == expected
        if isinstance(size, str):
            monkeypatch.setenv("RCD_MAX_MEMORY", size)
            assert configured_cap({}) == expected


@pytest.mark.parametrize(
    "size",
    ["lots", "1,5GB", "-1GB", "5%", "2GB RAM", "2iB", "9" * 400, -1, True, float("nan"), [1]],
)
def test_what_is_no_size_is_refused(size):
    with pytest.raises(InputError, match=r"max_memory.. must be a size such as 2GB"):
        configured_cap({"rcd": {"max_memory": size}})


def test_a_worker_ignores_its_own_variables_once_the_server_has_settled_them(monkeypatch):
    monkeypatch.setenv("RCD_STORES", "stale=x")
    monkeypatch.setenv("RCD_MAX_MEMORY", "1")
    settled = {"rcd": {"stores": {}, "max_memory": None, "fingerprints": {}}}
    assert (configured_stores(settled), configured_cap(settled)) == ({}, None)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("RCD_STORE", "RCD_STORES"),
        ("rcd_stores", "RCD_STORES"),
        ("VLLM_RCD_STORES", "RCD_STORES"),
        ("RCD_MEMORY", "RCD_MAX_MEMORY"),
        ("RCD_MAX_MEM", "RCD_MAX_MEMORY"),
    ],
)
def test_a_misspelt_variable_is_not_ignored(monkeypatch, name, meant):
    monkeypatch.setenv(name, "x")
    with pytest.raises(InputError, match=f"{name} is unknown; did you mean {meant}"):
        refuse_misspellings({})


def test_a_misspelt_section_is_not_ignored_but_what_belongs_to_others_is(monkeypatch):
    for name in ("RCD_TRACEBACK", "RCD_PORT", "RCD_SERVICE_HOST"):  # Kubernetes sets the last two
        monkeypatch.setenv(name, "1")
    refuse_misspellings({"rcd": {}, "theirs": 1})
    for key in ("RCD", "rcd_stores", "vllm-rcd"):
        with pytest.raises(InputError, match=f"unknown key '{key}'"):
            refuse_misspellings({key: {}})
