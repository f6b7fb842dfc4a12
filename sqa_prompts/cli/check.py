"""`sqa check`."""

import sys
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable, progress
from sqa_prompts.cli import options

if TYPE_CHECKING:
    from sqa_prompts.checks import Check
    from sqa_prompts.checks.rows import ResponseRow
    from sqa_prompts.forces import Lexicon

_QUICK = 500  # rows that are checked before anyone waits


def check(
    file: Annotated[
        str | None,
        Argument(
            metavar="[FILE]",
            help="Rows with a question, passages and a response, in JSONL, JSON, YAML, CSV or "
            "xlsx. A row without passages of its own gets those of --passage.",
            show_default=False,
        ),
    ] = None,
    question: Annotated[str | None, Option("--question", metavar="Q", help="The question.")] = None,
    passage: options.Passages = None,
    response: Annotated[
        str | None, Option("--response", metavar="R", help="The response to check.")
    ] = None,
    column: options.Columns = None,
    words: options.Words = None,
    as_json: options.Json = False,
) -> None:
    """Check that a response keeps the force of the rule that it restates.

    The verdict is reversed, weakened, strengthened, unstated or kept. Kept means faithful to the
    passages, never safe. Exits 1 for any other verdict, and for any finding: a missing item, a
    dropped condition or exception, a wrong number, an unsupported claim.

    \b
    Examples:
      sqa check --question "Should I wear gloves?" \\
          --passage "Gloves shall be worn." --response "Yes, you should."
      sqa check responses.csv --json
    """
    from sqa_prompts import checks
    from sqa_prompts.forces import Lexicon

    lexicon = Lexicon.load(*words or ())
    if file is not None:
        from sqa_prompts.checks.rows import read_responses

        if question is not None or response is not None:
            raise InputError("give either a FILE, or --question and --response")
        rows = list(read_responses(file, passage or (), options.columns(column)))
        is_clean = _check_rows(rows, lexicon, as_json)
    elif column:
        raise InputError("--column names the columns of a FILE")
    elif question is None or not passage or response is None:
        parts = {"--question": question, "--passage": passage or None, "--response": response}
        missing = [name for name, value in parts.items() if value is None]
        raise InputError(f"missing {', '.join(missing)}; or give a FILE of rows")
    else:
        result = checks.check(question, passage, response, lexicon=lexicon)
        _show(None, result, as_json)
        is_clean = not result.findings
    raise Exit(0 if is_clean else 1)


def _check_rows(rows: list["ResponseRow"], lexicon: "Lexicon", as_json: bool) -> bool:
    from sqa_prompts import checks

    outcomes: Counter[str] = Counter()
    with progress(
        "checked", len(rows), show=len(rows) > _QUICK and not sys.stdout.isatty()
    ) as advance:
        for row in rows:
            try:
                result = checks.check(row.question, row.passages, row.response, lexicon=lexicon)
            except InputError as error:
                raise InputError(f"{row.where}: {error}") from None
            _show(row.id, result, as_json)
            outcomes[_outcome(result)] += 1
            advance(1)
    if not as_json:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
        print(f"\n{len(rows)} checked: {counts}")
    return set(outcomes) == {"kept"}


def _outcome(result: "Check") -> str:
    return "kept with findings" if result.findings and result.verdict == "kept" else result.verdict


def _show(name: str | None, result: "Check", as_json: bool) -> None:
    if as_json:
        findings = [asdict(finding) for finding in result.findings]
        provisions = [{"force": each.force, "quote": each.quote} for each in result.provisions]
        found = {"force": result.force, "findings": findings, "provisions": provisions}
        print_json({"id": name, "verdict": result.verdict, **found})
        return
    lines = [_outcome(result) if name is None else f"[{name}] {_outcome(result)}"]
    for finding in result.findings:
        lines.append(f"  {finding.message}")
        if finding.kind == result.verdict:
            sides = {"response: ": finding.response_words, "provision:": finding.provision_words}
            lines += [f"    {side} {text}" for side, text in sides.items() if text]
    if name is None and not result.findings:
        lines += [f"  {each.force}: {each.quote}" for each in result.provisions]
    # One line each, so that a response cannot pass for another row's verdict.
    print(printable("\n".join(" ".join(line.splitlines()) for line in lines)))
