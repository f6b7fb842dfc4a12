"""`sqa check` and `sqa guard`."""

import logging
import sys
from collections import Counter
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, cast

from typer import Argument, Exit, Option

from rcd_io.errors import InputError
from rcd_io.terminal import print_json, printable, progress
from sqa_prompts.cli import options

if TYPE_CHECKING:
    from sqa_prompts.answers.openings import Decision
    from sqa_prompts.checks import Check
    from sqa_prompts.checks.checking import BadRow, ResponseRow
    from sqa_prompts.forces import Lexicon


log = logging.getLogger(__name__)

_FEW_ROWS, _FEW_ROWS_WITH_MODEL = 500, 20  # with more rows than this, progress is shown
_NOT_JUDGED = (
    "was not judged, because the default model reads English only. "
    "--meaning-model names a model for other languages"
)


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
    no_meaning: Annotated[
        bool, Option("--no-meaning", help="Use the word rules alone, and load no model.")
    ] = False,
    meaning_model: Annotated[
        str | None,
        Option(
            "--meaning-model",
            metavar="MODEL",
            help="The entailment model, used for every language: a Hugging Face name or a folder. "
            "By default cross-encoder/nli-deberta-v3-base, for English only.",
            show_default=False,
        ),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Check that a response keeps the force and the meaning of its passages.

    The verdict is reversed, weakened, strengthened, unstated or kept. Kept means that no drift was
    found, not that the response is right. Exits 1 for any other verdict, and for any finding: a
    missing item, a dropped condition or exception, a wrong number, actor or order, a contradicted
    or unsupported claim.

    \b
    Examples:
      sqa check --question "Should I wear gloves?" \\
          --passage "Gloves shall be worn." --response "Yes, you should."
      sqa check responses.csv --json
    """
    from sqa_prompts import checks
    from sqa_prompts.forces import Lexicon

    if no_meaning and meaning_model is not None:
        raise InputError("give either --no-meaning or --meaning-model")
    meaning = not no_meaning if meaning_model is None else meaning_model
    lexicon = Lexicon.load(*words or ())
    if file is not None:
        from sqa_prompts.checks.checking import read_responses

        if question is not None or response is not None:
            raise InputError("give either a FILE, or --question and --response")
        rows = read_responses(file, passage or (), options.columns(column))
        status = _check_rows(rows, lexicon, meaning, as_json)
    elif column:
        raise InputError("--column names the columns of a FILE")
    elif question is None or not passage or response is None:
        parts = {"--question": question, "--passage": passage or None, "--response": response}
        missing = [name for name, value in parts.items() if value is None]
        raise InputError(f"missing {', '.join(missing)}; or give a FILE of rows")
    else:
        result = checks.check(question, passage, response, lexicon=lexicon, meaning=meaning)
        _show(None, result, as_json)
        if meaning and not result.meaning:
            log.warning("the response's meaning %s", _NOT_JUDGED)
        status = int(bool(result.findings))
    raise Exit(status)


def _check_rows(
    rows: list["ResponseRow | BadRow"], lexicon: "Lexicon", meaning: bool | str, as_json: bool
) -> int:
    """Print a result for each row, and return the exit status."""
    from sqa_prompts import checks
    from sqa_prompts.checks.checking import BadRow

    outcomes: Counter[str] = Counter()
    not_judged = 0
    is_slow = len(rows) > (_FEW_ROWS_WITH_MODEL if meaning else _FEW_ROWS)
    with progress("checked", len(rows), show=is_slow and not sys.stdout.isatty()) as advance:
        for row in rows:
            if isinstance(row, BadRow):
                _show_refused(row, as_json)
                outcomes["refused"] += 1
            else:
                result = checks.check(
                    row.question, row.passages, row.response, lexicon=lexicon, meaning=meaning
                )
                _show(row.id, result, as_json)
                outcomes[_outcome(result)] += 1
                not_judged += not result.meaning
            advance(1)
    if not as_json:
        counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
        print(f"\n{len(rows)} {'rows' if outcomes['refused'] else 'checked'}: {counts}")
    if meaning and not_judged:
        log.warning("the meaning of %d of %d rows %s", not_judged, len(rows), _NOT_JUDGED)
    if outcomes["refused"]:
        first = next(row for row in rows if isinstance(row, BadRow))
        raise InputError(f"{outcomes['refused']} of {len(rows)} rows refused. {first.error}")
    return int(set(outcomes) != {"kept"})


def _show_refused(row: "BadRow", as_json: bool) -> None:
    if as_json:
        empty: dict[str, object] = {"force": None, "findings": [], "provisions": []}
        print_json({"id": row.id, "verdict": None, **empty, "meaning": False, "error": row.error})
    else:
        print(printable(" ".join(f"[{row.id}] refused: {row.error}".splitlines())))


def _outcome(result: "Check") -> str:
    return "kept with findings" if result.findings and result.verdict == "kept" else result.verdict


def _show(name: str | None, result: "Check", as_json: bool) -> None:
    if as_json:
        findings = [asdict(finding) for finding in result.findings]
        provisions = [{"force": each.force, "quote": each.quote} for each in result.provisions]
        found = {"force": result.force, "findings": findings, "provisions": provisions}
        print_json({"id": name, "verdict": result.verdict, **found, "meaning": result.meaning})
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


def guard(
    question: Annotated[str, Argument(metavar="QUESTION", help="The question.")],
    passage: options.Passages = None,
    decision: Annotated[
        str | None,
        Option(
            metavar="yes|no|depends",
            help="What the answer opens with. Without it, the answer has no Yes or No.",
        ),
    ] = None,
    words: options.Words = None,
    as_json: options.Json = False,
) -> None:
    """Print the JSON to add to a request's body, so that vLLM guards the answer's force.

    \b
    Example:
      sqa guard "Should I wear gloves?" --passage "Gloves shall be worn."
    """
    from sqa_prompts.answers.guard import guard_body
    from sqa_prompts.forces import Lexicon

    if not passage:
        raise InputError("give a --passage that holds the rule")
    body = guard_body(
        question,
        passage,
        decision=cast("Decision | None", decision),
        lexicon=Lexicon.load(*words or ()),
    )
    if not body:
        log.warning("no provision in the passages governs the question, so nothing is guarded")
    print_json(body)
