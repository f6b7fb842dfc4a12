"""Measure how long `sqa` takes to start, compared with importing its light dependencies.

python benchmarks/startup.py
"""

import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

ROUNDS = 21

SQA = str(Path(sysconfig.get_path("scripts")) / "sqa")
METHOD = "M((Pssg,Vocab,S_Vocab),(R_Ans,R_Conf))"
COMMANDS = {
    "baseline": [sys.executable, "-c", "import jinja2, yaml, pydantic, typer"],
    "sqa --help": [SQA, "--help"],
    "sqa render": [SQA, "render", METHOD, "--question", "Gloves?", "--passage", "Wear gloves."],
}


def seconds(command: list[str]) -> float:
    began = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def main() -> None:
    # Alternate the commands, so that a busy moment slows them equally.
    rounds = [{name: seconds(each) for name, each in COMMANDS.items()} for _ in range(ROUNDS)]
    medians = {name: statistics.median(times[name] for times in rounds) for name in COMMANDS}
    for name, median in medians.items():
        print(f"{name:12} {median * 1000:5.0f} ms  {median / medians['baseline']:.2f} x baseline")


if __name__ == "__main__":
    main()
