"""The server's settings, from `additional_config` and from `RCD_*` variables."""

import pytest

from rcd_io.errors import InputError
from vllm_rcd.engines.config import configured_cap, configured_stores, refuse_misspellings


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
def test_a_value_that_is_not_a_size_is_refused(size):
    with pytest.raises(InputError, match=r"max_memory.. must be a size such as 2GB"):
        configured_cap({"rcd": {"max_memory": size}})


def test_a_worker_ignores_its_own_variables_once_the_server_has_set_the_config(monkeypatch):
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


def test_a_misspelt_section_is_not_ignored_but_other_programs_settings_are(monkeypatch):
    for name in ("RCD_TRACEBACK", "RCD_PORT", "RCD_SERVICE_HOST"):  # Kubernetes sets the last two
        monkeypatch.setenv(name, "1")
    refuse_misspellings({"rcd": {}, "theirs": 1})
    for key in ("RCD", "rcd_stores", "vllm-rcd"):
        with pytest.raises(InputError, match=f"unknown key '{key}'"):
            refuse_misspellings({key: {}})
