"""The `rcd` command. Each subcommand calls one public function and prints its result."""

from dataclasses import asdict
from pathlib import Path
from textwrap import fill, shorten
from typing import Annotated, Any

from typer import Argument, Option

import vllm_rcd
from rcd_io import terminal
from rcd_io.terminal import print_json, printable, program
from vllm_rcd.params import MODES, WEIGHTINGS, Params
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER, DEFAULT_WINDOW, VALUES

_ABOUT = """
Build stores of examples, and shape a model's decoding with them.

\b
Example:
  rcd build pairs.csv --model HuggingFaceTB/SmolLM2-135M-Instruct --out store
"""
_WIDTH = 100
# The table of `rcd eval`: each measure's label, factor and decimals.
_ROWS = {
    "hit_rate": ("steps with a neighbour, %", 100, 1),
    "mc2": ("right answers' share (MC2), %", 100, 1),
    "mc1": ("best answer first (MC1), %", 100, 1),
    "right_logprob": ("log p of a right token", 1, 3),
    "wrong_logprob": ("log p of a wrong token", 1, 3),
    "repetition": ("repeated text, %", 100, 1),
}

Model = Annotated[str, Option("--model", metavar="NAME", help="A Hugging Face name, or a folder.")]
Device = Annotated[
    str | None, Option(metavar="NAME", help="cpu, cuda, cuda:1... Default: a GPU if there is one.")
]
Json = Annotated[bool, Option("--json", help="Print JSON only.")]


def build(
    pairs: Annotated[
        Path, Argument(metavar="PAIRS", help="Rows with question and answer, answers or messages.")
    ],
    model: Model,
    out: Annotated[
        Path, Option(metavar="DIR", help="The store's folder. A store already there is replaced.")
    ],
    limit: Annotated[int | None, Option(metavar="N", help="Use only the first N pairs.")] = None,
    window: Annotated[
        int, Option(metavar="N", help="Tokens of context in a key.")
    ] = DEFAULT_WINDOW,
    embedder: Annotated[
        str, Option(metavar="NAME", help="A sentence-transformers model.")
    ] = DEFAULT_EMBEDDER,
    values: Annotated[
        str,
        Option(metavar="KIND", help="logits, as published; or corrections, which is experimental."),
    ] = VALUES[0],
    device: Device = None,
    json: Json = False,
) -> None:
    """Build a store from pairs in JSONL, JSON, CSV, YAML or xlsx.

    If a build is interrupted, run the same command again to resume it.

    \b
    Example:
      rcd build pairs.csv --model HuggingFaceTB/SmolLM2-135M-Instruct --out store
    """
    facts = vllm_rcd.build_store(
        pairs, model, out, limit=limit, window=window, embedder=embedder, values=values,
        device=device,
    )  # fmt: skip
    _show_store(out, facts, json)


def inspect(
    store: Annotated[Path, Argument(metavar="STORE", help="The store's folder.")],
    json: Json = False,
) -> None:
    """Check a store's files, and show what it holds.

    \b
    Example:
      rcd inspect store --json
    """
    _show_store(store, vllm_rcd.inspect_store(store), json)


def _show_store(store: Path, facts: dict[str, Any], json: bool) -> None:
    if json:
        print_json(facts)
        return
    head = f"{facts['vocab_size']:,} x {facts['hidden_size']:,}"
    head += f", scaled by {facts['scale']:g}" if facts["scale"] != 1 else ""
    head += f", capped at {facts['cap']:g}" if facts["cap"] else ""
    lines = {
        "store": f"{store} ({facts['bytes'] / 1e6:,.1f} MB, format {facts['format_version']})",
        "holds": "{keys:,} keys from {answers:,} answers in {pairs:,} pairs".format(**facts),
        "values": facts["values"]
        + (", for the mode linear" if facts["values"] != "logits" else ""),
        "model": facts["model"],
        "head": head,
        "embedder": f"{facts['embedder']} ({facts['key_size']} dimensions)",
        "window": f"{facts['window']} tokens",
    }
    print(printable("\n".join(f"{label:<10}{text}" for label, text in lines.items())))


def _option(name: str, metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=f"{text}. Default: {getattr(Params, name) or 'all'}.")


def generate(
    prompt: Annotated[str, Argument(metavar="PROMPT", help="The user's message.")],
    model: Model,
    store: Annotated[Path | None, Option(metavar="DIR", help="A store's folder.")] = None,
    alpha: Annotated[float | None, _option("alpha", "A", "Strength, from 0 to 1")] = None,
    tau: Annotated[
        float | None, _option("tau", "T", "Similarity that a neighbour must exceed")
    ] = None,
    top_n: Annotated[int | None, _option("top_n", "N", "Most neighbours used")] = None,
    mode: Annotated[str | None, _option("mode", "NAME", f"How to mix: {', '.join(MODES)}")] = None,
    weighting: Annotated[
        str | None, _option("weighting", "NAME", f"Neighbour weights: {', '.join(WEIGHTINGS)}")
    ] = None,
    max_tokens: Annotated[int, Option(metavar="N", help="Most tokens in the answer.")] = 128,
    temperature: Annotated[float, Option(metavar="T", help="0 is greedy.")] = 0,
    seed: Annotated[int | None, Option(metavar="N", help="Makes sampling repeatable.")] = None,
    trace: Annotated[bool, Option("--trace", help="Show each step's neighbours.")] = False,
    device: Device = None,
    json: Json = False,
) -> None:
    """Answer one prompt with Transformers, shaped by a store.

    \b
    Example:
      rcd generate "Why is the sky blue?" --store store --trace \\
          --model HuggingFaceTB/SmolLM2-135M-Instruct
    """
    result = vllm_rcd.generate(
        prompt, model, store=store, alpha=alpha, tau=tau, top_n=top_n, mode=mode,
        weighting=weighting, max_tokens=max_tokens, temperature=temperature, seed=seed,
        trace=trace, device=device,
    )  # fmt: skip
    if json:
        print_json({key: value for key, value in asdict(result).items() if value is not None})
        return
    if result.trace:
        _show_trace(result.trace)
        print(f"\n{result.steps_shaped} of {len(result.trace)} steps shaped\n")
    print(printable(result.text))


def _show_trace(steps: list[dict[str, Any]]) -> None:
    print("Below each step are its nearest keys: similarity, window + the token that came next.\n")
    print(f"step  {'token':<18}{'probability':<15}neighbours")
    for number, step in enumerate(steps, start=1):
        line = f"{number:>4}  {step['token']!r:<18}{step['probability_before']:.2f}"
        if step["neighbours"]:
            line += f" -> {step['probability_after']:.2f}   {step['neighbours']}"
            line += f" near the window {step['window']!r}"
        print(line)
        if step["top_before"] != step["top_after"]:
            print(f"{'':8}changed the top token: {step['top_before']!r} -> {step['top_after']!r}")
        for near in step["nearest"]:
            print("{:8}{similarity:.2f} {window!r} + {next!r}".format("", **near), end=" ")
            print("(pair {pair}, weight {weight:.2f})".format(**near))


def evaluate(
    pairs: Annotated[
        Path, Argument(metavar="PAIRS", help="Held-out pairs, ideally with wrong answers.")
    ],
    model: Model,
    store: Annotated[Path, Option(metavar="DIR", help="The store's folder.")],
    mode: Annotated[
        str, Option(metavar="NAME", help=f"How to mix: {', '.join(MODES)}.")
    ] = Params.mode,
    limit: Annotated[int | None, Option(metavar="N", help="Test only the first N pairs.")] = None,
    samples: Annotated[
        int, Option(metavar="N", help="Pairs to answer, to measure repetition.")
    ] = 24,
    max_tokens: Annotated[int, Option(metavar="N", help="Most tokens in such an answer.")] = 96,
    device: Device = None,
    json: Json = False,
) -> None:
    """Measure whether a store helps, and find the best alpha and tau.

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
        print(f"\nThe tuned store changed {len(changed)} of {len(report['samples'])} answers:")
        # Show the end of a long prompt, since the question follows instructions and passages.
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


_COMMANDS = {
    "build": (build, "Build a store from questions and answers."),
    "inspect": (inspect, "Check a store's files, and show what it holds."),
    "generate": (generate, "Answer one prompt, shaped by a store."),
    "eval": (evaluate, "Measure whether a store helps, and find the best alpha and tau."),
}
app = program("rcd", _ABOUT, _COMMANDS)


def main() -> None:
    terminal.run(app, "rcd")
