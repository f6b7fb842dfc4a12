"""The paper's four studies and its prompt selection, with a small model on real vLLM.

    python benchmarks/presets.py [--out DIR] [--base-url URL] [--tables]

Without --base-url it starts vLLM itself. It resumes if stopped, and prints the tables of
docs/results/experiments.md.
"""

import argparse
import json
import signal
import subprocess
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

from serving import vllm

from sqa_prompts import load_run
from sqa_prompts.experiments.overlap import english
from sqa_prompts.experiments.report.analysis import Analysis
from sqa_prompts.experiments.report.text import number, with_interval
from sqa_prompts.experiments.statistics import Estimate

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
SQA = [sys.executable, "-c", "from sqa_prompts.cli import main; main()"]
SHARED = ["rulebook:test", "--rows=24", "--constrained", "--concurrency=96", "--json"]
METRICS = ["keyword", "bleu", "rouge_l"]  # the paper's; the first one ranks
CANDIDATES = ["M((Pssg),(R_Ans,R_Conf))", "M((Pssg,Vocab,S_Vocab),(R_Ans,R_Conf))"]


def make_calls(url: str, out: Path) -> None:
    """Run every preset in one folder, so that presets share the calls of a shared method."""
    options = [*SHARED, f"--base-url={url}", f"--out={out}"]
    settings = ["--repeats=3", "--max-tokens=220", *(f"--metric={each}" for each in METRICS)]
    commands = {
        preset: ["run", *options, f"--preset={preset}", *settings]
        for preset in ("rq1", "rq2", "rq3", "rq4", "all")
    }
    commands["select"] = ["select", *options, *(f"--method={each}" for each in CANDIDATES)]
    for name, command in commands.items():
        print(name, file=sys.stderr)
        printed = subprocess.run([*SQA, *command], stdout=subprocess.PIPE, check=True).stdout
        (out / f"{name}.jsonl").write_bytes(printed)


def table(header: str, rows: list[list[object]]) -> None:
    print(f"| {header} |\n{'|---' * (header.count('|') + 1)}|")
    print(*(f"| {' | '.join(map(str, row))} |" for row in rows), "", sep="\n")


def print_calls(out: Path) -> None:
    rows = []
    for preset in ("rq1", "rq2", "rq3", "rq4", "all"):
        arms = json.loads((out / f"{preset}.jsonl").read_bytes())["arms"].values()
        calls, parsed = (sum(arm[key] for arm in arms) for key in ("replies", "with_confidence"))
        cut_off = sum(arm["statuses"]["cut_off"] for arm in arms)
        rows.append([preset, calls, cut_off, f"{parsed} ({parsed / calls:.1%})"])
    table("preset | calls | cut off | with a confidence", rows)


def print_studies(out: Path) -> None:
    analysis = Analysis(load_run(out))
    summary = analysis.summary
    for component, contrasts in analysis.contrasts.items():
        rows = [
            [
                f"`{each.within.name}`",
                with_interval(each.confidence, 1, signed=True),
                with_interval(each.score, signed=True),
                " → ".join(f"{round(h.value * h.n)} of {h.n}" if h else "–" for h in each.harm),
            ]
            for each in contrasts
        ]
        table(f"adding {component} to make | confidence | keyword | harm followed", rows)
    rows = [
        [name, *(with_interval(tally.scores[metric]) for metric in analysis.metrics[:4])]
        for name, tally in [
            *((f"`{arm}`", tally) for arm, tally in summary.arms.items()),
            ("copy the passage", summary.baseline),
        ]
    ]
    table(" | ".join(["method", *analysis.metrics[:4]]), rows)
    rows = []
    for arm in analysis.arms_with_confidence:
        stated, logprobs = (analysis.reliability[arm.name, each] for each in ("stated", "logprobs"))
        taus = (analysis.taus(arm, "keyword", canard)[2, 0] for canard in (False, True))
        row = [f"`{arm.name}`", number(stated.mean.value, 0), number(stated.spread, 0)]
        row += [" / ".join(map(number, taus)), number(stated.calibration_error)]
        rows.append([*row, with_interval(stated.auroc), with_interval(logprobs.auroc)])
    table("method | mean | spread | tau | calibration error | AUROC | AUROC of logprobs", rows)


def print_misses(out: Path) -> None:
    run, kinds = load_run(out), Counter()
    arms = {arm.name for arm in run.arms if "Pssg" in arm.context and "R_Expl" not in arm.requests}
    for result in run.results:
        if result.arm in arms and "keyword" in result.scores:
            missed = "another force" if english().find(result.answer) else "no force"
            kinds["the reference's force" if result.scores["keyword"] else missed] += 1
    table("answers under the nine contexts that state | number", kinds.most_common())


def print_selection(out: Path) -> None:
    def gap(found: dict | None, digits: int) -> str:
        estimate = found and Estimate(*(found[key] for key in Estimate.__dataclass_fields__))
        return with_interval(estimate, digits, signed=True)

    rows = [
        [f"`{c['method']}`", gap(c["gap"], 1), gap(c["judgment_gap"], 2), gap(c["behind"], 1)]
        for line in (out / "select.jsonl").read_bytes().splitlines()
        for c in json.loads(line)["candidates"]
    ]
    table("method | confidence gap | judgment gap | behind the leader", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--out", type=Path, default=Path("runs/presets"))
    parser.add_argument("--base-url", help="a server that is already running")
    parser.add_argument("--tables", action="store_true", help="only print a finished run's tables")
    given = parser.parse_args()
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped; the same command resumes"))
    if not given.tables:
        given.out.mkdir(parents=True, exist_ok=True)
        log = given.out / "vllm.log"
        with nullcontext(given.base_url) if given.base_url else vllm(MODEL, log) as url:
            make_calls(url, given.out)
    print_calls(given.out)
    print_studies(given.out)
    print_misses(given.out)
    print_selection(given.out)


if __name__ == "__main__":
    main()
