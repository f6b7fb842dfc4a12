"""Questions as a model words them."""

import re
from collections.abc import Sequence
from pathlib import Path

import jinja2

from rcd_io import terminal
from rcd_io.errors import InputError
from sqa_prompts.drafts.wording import one_line, wordings
from sqa_prompts.endpoints import Reply, Request
from sqa_prompts.experiments.journal import Journal
from sqa_prompts.experiments.source import Source
from sqa_prompts.prompts import Constraint
from sqa_prompts.prompts.constraint import Line
from sqa_prompts.prompts.fields import without_thinking
from sqa_prompts.prompts.markers import as_text

_PROMPTS = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent), trim_blocks=True
)
_ONE_LINE = Constraint((Line("Question:", "Question", "text"),), max_chars=200)
_LABEL = re.compile(r"^\W*(?:question\W{0,2}:\W*)?", re.IGNORECASE)


def reworded(
    drafts: Sequence[tuple[str, str]], source: Source, journal: Journal, progress: bool
) -> list[str]:
    """The model's wording of each (question, language), or "" where it wrote no question."""
    assert source.endpoint is not None
    constraint = _ONE_LINE if source.endpoint.enforces_lines else None
    template, replies = _PROMPTS.get_template("rewording.j2"), {}

    def request(question: str, language: str) -> Request:
        prompt = template.render(text=as_text(question), examples=wordings()[language]["examples"])
        return Request([{"role": "user", "content": prompt}], constraint=constraint)

    with terminal.progress("Questions", len(drafts), show=progress) as advance:

        def receive(at: int, key: str, reply: Reply) -> None:
            replies[at] = reply
            advance(1)

        source.settle(((at, request(*each), 1) for at, each in enumerate(drafts)), journal, receive)
    if failed := [reply.error for reply in replies.values() if reply.status == "failed"]:
        raise InputError(
            f"{len(failed)} of {len(drafts)} calls failed (the first: {failed[0]!r}); "
            "the same command tries only those again"
        )
    return [_question(replies[at].text) for at in range(len(drafts))]


def _question(text: str) -> str:
    """The first one, without its label."""
    before, mark, _ = without_thinking(text).partition("?")
    return one_line(_LABEL.sub("", before.rpartition("\n")[2])) + mark if mark else ""
