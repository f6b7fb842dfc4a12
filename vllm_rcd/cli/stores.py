"""`rcd build` and `rcd inspect`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import vllm_rcd
from rcd_io.terminal import print_json, printable
from vllm_rcd.cli.options import Device, Json, Model
from vllm_rcd.stores.manifest import DEFAULT_EMBEDDER, DEFAULT_WINDOW, VALUES


def build(
    pairs: Annotated[
        Path, Argument(metavar="PAIRS", help="Rows with question and answer, answers or messages.")
    ],
    model: Model,
    out: Annotated[
        Path, Option(metavar="DIR", help="The store's folder. A store already there is replaced.")
    ],
    limit: Annotated[
        int | None, Option(metavar="N", help="Take only the first so many pairs.")
    ] = None,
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

    An interrupted build goes on where it stopped when it is run again.

    \b
    Example:
      rcd build pairs.csv --model HuggingFaceTB/SmolLM2-135M-Instruct --out store
    """
    facts = vllm_rcd.build_store(
        pairs, model, out, limit=limit, window=window, embedder=embedder, values=values,
        device=device,
    )  # fmt: skip
    _show(out, facts, json)


def inspect(
    store: Annotated[Path, Argument(metavar="STORE", help="The store's folder.")],
    json: Json = False,
) -> None:
    """Check that a store is whole, and say what it holds.

    \b
    Example:
      rcd inspect store --json
    """
    _show(store, vllm_rcd.inspect_store(store), json)


def _show(store: Path, facts: dict[str, Any], json: bool) -> None:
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
