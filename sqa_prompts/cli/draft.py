"""`sqa draft`."""

from collections import Counter
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rcd_io.terminal import print_json, printable
from sqa_prompts.cli import options
from sqa_prompts.cli.option_groups import EndpointOptions


def draft(
    *,
    paths: Annotated[
        list[Path], Argument(metavar="PATH...", help="Documents, or folders of them.")
    ],
    out: Annotated[
        Path, Option("--out", metavar="DATASET", help="A new .xlsx, .csv or .jsonl file.")
    ],
    rows: Annotated[int, Option("--rows", metavar="N", help="At most this many.")] = 60,
    seed: options.Seed = None,
    words: options.Words = None,
    endpoint: EndpointOptions,
    as_json: options.Json = False,
) -> None:
    """Turn documents into a first dataset of leaning questions, for an expert to correct.

    If it is stopped, the same command resumes. It never overwrites a file.

    \b
    Example:
      sqa draft rules/ --out questions.xlsx
      sqa run questions.xlsx --preset rq3 --constrained --out runs/first
    """
    from sqa_prompts.drafts import draft_dataset
    from sqa_prompts.forces import Lexicon

    drafted = draft_dataset(
        paths,
        out,
        rows=rows,
        seed=seed or 0,
        endpoint=endpoint.spec(),
        lexicon=Lexicon.load(*words or ()),
    )
    counts = {
        column: Counter(row[column] or "open" for row in drafted)
        for column in ("document", "force", "opening", "worded_by")
    }
    if as_json:
        print_json({"dataset": str(out), "rows": len(drafted), **counts})
        return
    print(printable(f"Wrote {len(drafted)} model-made rows to {out}.\n"))
    for title, counted in zip(
        ("From", "Forces", "Answers", "Worded by"), counts.values(), strict=True
    ):
        print(
            printable(f"{title + ':':11}{', '.join(f'{k} {n}' for k, n in counted.most_common())}")
        )
    print(
        "\nCorrect each row or delete it, and put yes under 'reviewed'. `sqa run` reads the file."
    )
