"""A newcomer's first commands, run by an installed copy in an empty working directory.

A script with no dependency of its own, for test_wheel.py and scripts/installs.py.
"""

import io
import json
import os
import subprocess
import sys
import sysconfig
from contextlib import redirect_stdout
from importlib import import_module, metadata, resources
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
RULE = "Visitors shall sign in at the gate."
QUESTION = "Where should visitors sign in?"
PASSAGE = ("--question", QUESTION, "--passage", RULE)


def by_script(program, *arguments, status=0):
    command = [Path(sysconfig.get_path("scripts")) / program, *arguments]
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    assert done.returncode == status, command
    return done.stdout


def by_entry_point(program, *arguments):
    """Run a command in this process, so that torch is imported only once."""
    (entry,) = metadata.entry_points(group="console_scripts", name=program)
    sys.argv = [program, *arguments, "--json"]
    with redirect_stdout(io.StringIO()) as printed:
        try:
            entry.load()()
        except SystemExit as stop:
            assert not stop.code, sys.argv
    return json.loads(printed.getvalue())


def read_and_check():
    assert "Usage: rcd build" in by_script("rcd", "build", "--help")
    prompt = by_script("sqa", "render", "M((Pssg,Vocab,S_Vocab),(R_Ans))", *PASSAGE)
    assert RULE in prompt and "requirement" in prompt
    response = ("--response", "They should sign in at the gate.")
    checked = by_script("sqa", "check", *PASSAGE, *response, "--no-meaning", status=1)
    assert checked.startswith("weakened")
    # A paraphrase, so that the entailment model is loaded.
    response = ("--response", "At the gate, visitors shall sign their names.")
    assert by_entry_point("sqa", "check", *PASSAGE, *response)["verdict"] == "kept"
    found = by_entry_point("sqa", "provisions", "--text", "Hjelm skal brukes på lageret.")
    assert found["forces"] == ["obligation"]


def ask():
    Path("site.md").write_text(f"# Site\n\n2.1 {RULE}\n\n2.2 Dogs may wait outside.\n")
    answer = by_entry_point("sqa", "ask", QUESTION, "--docs", "site.md", "--model", MODEL)
    # A model this small may choose either rule, or none.
    assert answer["status"] == "ok" and not answer["findings"], answer
    assert answer["related"] if answer["abstained"] else answer["citations"], answer
    assert all(each["quote"] in Path("site.md").read_text() for each in answer["citations"]), answer


def run_an_experiment():
    options = ("--method", "M((Pssg),(R_Ans))", "--rows", "2", "--constrained", "--model", MODEL)
    assert len(by_entry_point("sqa", "run", "rulebook", *options, "--out", "run")["arms"]) == 1
    results = map(json.loads, Path("run/results.jsonl").read_text("utf-8").splitlines())
    assert [result["status"] for result in results] == ["ok", "ok"]
    report = Path("run/report.html").read_text("utf-8")
    templates = resources.files("sqa_prompts.experiments.report") / "templates"
    for name in ("report.css", "report.js"):
        assert (templates / name).read_text("utf-8").strip() in report, name
    assert "M((Pssg" in report


def shape_decoding():
    Path("pairs.csv").write_text(f"question,answer\n{QUESTION},{RULE}\n")
    assert by_entry_point("rcd", "build", "pairs.csv", "--model", MODEL, "--out", "store")["keys"]
    options = ("--model", MODEL, "--store", "store", "--max-tokens", "8")
    generated = by_entry_point("rcd", "generate", QUESTION, *options)
    assert generated["text"] and generated["steps_shaped"] > 0, generated


if __name__ == "__main__":
    for package in ("rcd_io", "sqa_prompts", "vllm_rcd"):
        assert Path(import_module(package).__file__).is_relative_to(sys.prefix)
    # The index goes here and not in the user's cache, while the models stay where they are.
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    os.environ.setdefault("HF_HOME", str(cache / "huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(Path("cache").absolute())
    os.environ.pop("OPENAI_BASE_URL", None)
    for step in (read_and_check, ask, run_an_experiment, shape_decoding):
        step()
        print(f"{step.__name__}: done", flush=True)
