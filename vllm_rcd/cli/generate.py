"""`rcd generate`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import vllm_rcd
from rcd_io.terminal import print_json, printable
from vllm_rcd.cli.options import Device, Json, Model
from vllm_rcd.params import MODES, WEIGHTINGS, Params


def _option(name: str, metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=f"{text}. Default: {getattr(Params, name) or 'all'}.")


def generate(
    prompt: Annotated[str, Argument(metavar="PROMPT", help="The user's turn.")],
    model: Model,
    store: Annotated[Path | None, Option(metavar="DIR", help="A store's folder.")] = None,
    alpha: Annotated[float | None, _option("alpha", "A", "Strength, from 0 to 1")] = None,
    tau: Annotated[float | None, _option("tau", "T", "Least similarity that counts")] = None,
    top_n: Annotated[int | None, _option("top_n", "N", "Most neighbours used")] = None,
    mode: Annotated[str | None, _option("mode", "NAME", f"How to mix: {', '.join(MODES)}")] = None,
    weighting: Annotated[
        str | None, _option("weighting", "NAME", f"Of neighbours: {', '.join(WEIGHTINGS)}")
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
    print("Under a step stand its nearest keys: similarity, window + the token that came next.\n")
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
