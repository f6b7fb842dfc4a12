"""`rcd eval`."""

from pathlib import Path
from textwrap import fill, shorten
from typing import Annotated, Any

from typer import Argument, Option

import vllm_rcd
from rcd_io.terminal import print_json
from vllm_rcd.cli.options import Device, Json, Model
from vllm_rcd.params import MODES, Params

_WIDTH = 100
# A measure's label, its factor and its decimals.
_ROWS = {
    "hit_rate": ("steps with a neighbour, %", 100, 1),
    "mc2": ("right answers' share (MC2), %", 100, 1),
    "mc1": ("best answer first (MC1), %", 100, 1),
    "right_logprob": ("log p of a right token", 1, 3),
    "wrong_logprob": ("log p of a wrong token", 1, 3),
    "repetition": ("repeated text, %", 100, 1),
}


def evaluate(
    pairs: Annotated[
        Path, Argument(metavar="PAIRS", help="Held-out pairs, at best with a wrong_answer column.")
    ],
    model: Model,
    store: Annotated[Path, Option(metavar="DIR", help="The store's folder.")],
    mode: Annotated[
        str, Option(metavar="NAME", help=f"How to mix: {', '.join(MODES)}.")
    ] = Params.mode,
    limit: Annotated[
        int | None, Option(metavar="N", help="Test only so many of the pairs.")
    ] = None,
    samples: Annotated[
        int, Option(metavar="N", help="Pairs to answer, to measure repetition.")
    ] = 24,
    max_tokens: Annotated[int, Option(metavar="N", help="Most tokens in such an answer.")] = 96,
    device: Device = None,
    json: Json = False,
) -> None:
    """Tell whether a store helps, and at which alpha and tau.

    Pairs that the store was built from are found and left out.

    \b
    Example:
      rcd eval held-out.csv --model HuggingFaceTB/SmolLM2-135M-Instruct --store store
    """
    report = vllm_rcd.evaluate_store(
        pairs, model, store, mode=mode, limit=limit, samples=samples, max_tokens=max_tokens,
        device=device,
    )  # fmt: skip
    if json:
        print_json(report)
        return
    print(fill(report["summary"], _WIDTH))
    for note in report["notes"]:
        print(fill(note, _WIDTH, initial_indent="- ", subsequent_indent="  "))
    _show_table(report)
    if changed := [sample for sample in report["samples"] if sample["plain"] != sample["tuned"]]:
        print(
            f"\nTuned, the store changed {len(changed)} of {len(report['samples'])} answers, as in"
        )
        # Instructions and passages come first in a long prompt, and the question last.
        question = shorten(changed[0]["question"][::-1], 300, placeholder="...")[::-1]
        print(f"  {'question':<10}{question!r}")
        for name in ("plain", "tuned"):
            print(f"  {name:<10}{shorten(changed[0][name], 300, placeholder='...')!r}")


def _show_table(report: dict[str, Any]) -> None:
    print("\nPairs: {pairs:,}. With wrong answers: {pairs_with_wrong_answers:,}.".format(**report))
    print(f"\n{'':31}{'plain':<10}{'default':<20}{'tuned':<20}temperature alone")
    for name, (label, factor, decimals) in _ROWS.items():
        if report["tuned"][name]:
            plain = report["plain"].get(name)
            line = f"{label:<31}" + (f"{plain['value'] * factor:.{decimals}f}" if plain else "")
            cells = (
                _cell(report[arm].get(name), name) for arm in ("default", "tuned", "temperature")
            )
            print(f"{line:<41}{''.join(cells)}".rstrip())
    legend = (
        "Signed figures are changes from plain, with 95% intervals. The default is alpha "
        f"{Params.alpha}, tau {Params.tau}. Tuned and temperature alone judge each fifth of the "
        "pairs at the setting that is best on the rest, of those that keep right answers likely."
    )
    print(f"\n{fill(legend, _WIDTH)}")
    if report["verdict"] not in ("unused", "too_few"):
        best = " ".join(f"rcd_{name}={value}" for name, value in report["best"].items())
        proven = report["verdict"] in ("helps", "mixed")
        print(f"\nBest setting{'' if proven else ', though not shown to help'}: {best}")


def _cell(figure: dict[str, Any] | None, name: str) -> str:
    text, (_, factor, decimals) = "", _ROWS[name]
    if figure:
        text = f"{figure['value'] * factor:{'' if name == 'hit_rate' else '+'}z.{decimals}f}"
    if figure and figure["high"] is not None:
        reach = max(figure["high"] - figure["value"], figure["value"] - figure["low"])
        text += f" ± {reach * factor:.{decimals}f}"
    return f"{text:<20}"
