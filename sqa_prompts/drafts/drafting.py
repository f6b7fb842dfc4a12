"""From documents to a file of rows."""

import logging
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rcd_io import terminal
from rcd_io.errors import InputError
from sqa_prompts.datasets.sheets import require_sheet_name, write_sheet
from sqa_prompts.documents import find_documents, read_document
from sqa_prompts.drafts.dealing import deal
from sqa_prompts.drafts.rows import draft_row
from sqa_prompts.drafts.rules import Rule, rules_of
from sqa_prompts.drafts.vetting import is_rewording
from sqa_prompts.drafts.writing import reworded
from sqa_prompts.endpoints import EndpointSpec, open_endpoint
from sqa_prompts.experiments.journal import open_journal
from sqa_prompts.experiments.source import Source
from sqa_prompts.forces import Lexicon

MOST_ROWS = 5000

PathLike = str | os.PathLike[str]


def draft_dataset(
    paths: Iterable[PathLike],
    out: PathLike,
    *,
    rows: int = 60,
    seed: int = 0,
    endpoint: EndpointSpec | None = None,
    lexicon: Lexicon | None = None,
    progress: bool = True,
) -> list[dict[str, Any]]:
    """Write up to `rows` model-made rows to a new xlsx, CSV or JSONL file, and return them.

    Until that is done the calls are kept in a folder beside `out`, so that a rerun resumes.
    """
    out, spec, lexicon = Path(out), endpoint or EndpointSpec(), lexicon or Lexicon.load()
    require_sheet_name(out)
    _refuse_to_overwrite(out)
    if not 1 <= rows <= MOST_ROWS:
        raise InputError(f"a draft has from 1 to {MOST_ROWS:,} rows, not {rows:,}")
    rules = _read_rules(paths, lexicon, progress)
    dealt, calls = deal(rules, rows, seed), out.with_name(f".{out.name}.calls")
    chosen = [rule for rule in rules if rule in dealt]  # in reading order
    with open_endpoint(spec) as opened, open_journal(calls) as journal:
        drafts = [(dealt[rule].question, rule.language) for rule in chosen]
        worded = reworded(drafts, Source.online(spec, opened), journal, progress)
        drafted = [
            draft_row(rule, question, dealt[rule], opened.model)
            if question != dealt[rule].question
            and is_rewording(question, dealt[rule], rule, lexicon)
            else draft_row(rule, dealt[rule].question, dealt[rule], "rules")
            for rule, question in zip(chosen, worded, strict=True)
        ]
        _refuse_to_overwrite(out)
        write_sheet(drafted, out, ticked=("reviewed",))
    shutil.rmtree(calls)
    if len(drafted) < rows:
        logging.warning("the documents gave only %d of the %d rows", len(drafted), rows)
    return drafted


def _read_rules(paths: Iterable[PathLike], lexicon: Lexicon, show: bool) -> list[Rule]:
    """In reading order, and each sentence once."""
    found = find_documents(paths)
    rules: dict[str, Rule] = {}
    with terminal.progress("Documents", len(found), show=show) as advance:
        for name, path in found.items():
            try:
                document = read_document(path, name=name, lexicon=lexicon)
            except InputError as error:
                logging.warning("skipped %r", str(error))
            else:
                for each in document.unread:
                    logging.warning("skipped %r", str(each))
                for rule in rules_of(document, lexicon):
                    rules.setdefault(rule.text, rule)
            advance(1)
    if not rules:
        raise InputError(
            "found no provision to ask about; a draft needs rules in English, Norwegian or German "
            "(`sqa provisions` shows what is read)"
        )
    return list(rules.values())


def _refuse_to_overwrite(out: Path) -> None:
    if out.exists():
        raise InputError(
            f"{out} exists, and may hold corrections; name another --out, or remove it"
        )
