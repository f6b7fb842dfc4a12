import json
import subprocess
import sys

import pytest

from tests.rcd import tiny
from vllm_rcd.cli import main


@pytest.fixture
def rcd(monkeypatch, capsys):
    def rcd(*arguments):
        monkeypatch.setattr(sys, "argv", ["rcd", *map(str, arguments)])
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return rcd


def test_build_inspect_and_generate(rcd, tiny_model, tiny_embedder, tmp_path):
    store, model = tmp_path / "store", ["--model", tiny_model]
    options = ["--limit", 3, "--window", 6, "--embedder", tiny_embedder, "--json"]
    status, built, progress = rcd("build", tiny.PAIRS, *model, "--out", store, *options)
    assert status == 0
    assert "3/3" in progress
    facts = json.loads(rcd("inspect", store, "--json")[1])
    assert facts == json.loads(built)
    expected = {"model": tiny_model, "embedder": tiny_embedder, "window": 6, "pairs": 3}
    assert facts.items() >= expected.items()
    assert f"{facts['keys']} keys from 3 answers in 3 pairs" in rcd("inspect", store)[1]

    command = ["generate", tiny.ROWS[0]["question"], *model, "--store", store, "--max-tokens", 5]
    shaped = json.loads(rcd(*command, "--json")[1])
    assert list(shaped) == ["text", "token_ids", "steps_shaped"]
    assert len(shaped["token_ids"]) == 5
    assert shaped["steps_shaped"] > 0
    assert json.loads(rcd(*command, "--alpha", 0, "--json")[1])["steps_shaped"] == 0
    trace = rcd(*command, "--trace", "--tau", 0.3, "--mode", "delta", "--alpha", 1)[1]
    assert "(pair 1, weight " in trace
    assert "changed the top token" in trace
    assert "5 of 5 steps shaped" in trace

    command = ["eval", tiny.PAIRS, *model, "--store", store, "--max-tokens", 5, "--samples", 2]
    status, out, progress = rcd(*command, "--json")
    report = json.loads(out, parse_constant=pytest.fail)  # NaN is not JSON
    assert (status, report["pairs"], report["pairs_in_store"]) == (0, 13, 3)
    assert "pairs: 13/13" in progress
    text = rcd(*command)[1]
    assert text.startswith("Too few pairs to tell: 13.")
    assert f"{report['tuned']['right_logprob']['value']:+.3f} ± " in text
    assert "Best setting" not in text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["inspect", "nowhere"], "nowhere is not a store"),
        (["build", "nowhere.csv", "--model", "m", "--out", "o"], "nowhere.csv"),
        (["generate", "q", "--model", "m", "--store", "nowhere"], "nowhere is not a store"),
        (["generate", "q", "--model", "m", "--store", "s", "--alpha", "nan"], "alpha must be"),
        (["generate", "q", "--model", "m", "--tau", "0.5"], "without rcd_store"),
        (["generate", "q", "--model", "m", "--max-tokens", "0"], "1 or more"),
        (["eval", "p.csv", "--model", "m", "--store", "nowhere"], "nowhere is not a store"),
        (["eval", "p.csv", "--model", "m", "--store", "s", "--mode", "lineal"], "one of linear"),
        (["eval", "p.csv", "--model", "m", "--store", "s", "--samples", "-1"], "0 or more"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(rcd, monkeypatch, tmp_path, arguments, message):
    monkeypatch.chdir(tmp_path)
    status, out, err = rcd(*arguments)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize("command", [[], ["build"], ["inspect"], ["generate"], ["eval"]])
def test_help_has_an_example(rcd, command):
    status, out, _ = rcd(*command, "--help")
    assert status == 0
    assert "Example" in out


def test_importing_brings_neither_vllm_nor_torch():
    code = "import sys, vllm_rcd.cli, vllm_rcd.engines.short_name; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"vllm", "torch", "triton", "sqa_prompts"}.isdisjoint(modules)
