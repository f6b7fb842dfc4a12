"""Every reply beside its question, as compact data for the page's script."""

import json
from collections.abc import Iterator
from typing import Any

from sqa_prompts.experiments.result import Result
from sqa_prompts.metrics.correctness import RIGHT_FROM
from sqa_prompts.metrics.keywords import Keywords
from sqa_prompts.report.analysis import Analysis

_COMPACT = json.JSONEncoder(separators=(",", ":"), ensure_ascii=False)


def answer_lines(analysis: Analysis) -> Iterator[str]:
    """A line of JSON for each question, with no `<` that could end its script element."""
    run, keywords = analysis.run, Keywords(analysis.run.keywords)
    arms = {arm.name: at for at, arm in enumerate(run.arms)}
    replies: dict[str, list[Result]] = {instance.id: [] for instance in run.instances}
    for result in run.results:
        replies[result.id].append(result)

    def marked(text: str | None) -> list[str]:
        """Plain text, a force, its phrase, plain text, and so on."""
        text, parts, at = text or "", [], 0
        for start, end, force in keywords.find(text):
            parts += [text[at:start], force, text[start:end]]
            at = end
        return [*parts, text[at:]]

    def reply(result: Result) -> list[Any]:
        score, is_ok = analysis.score(result), result.status == "ok"
        outcome = "unscored" if score is None else "right" if score >= RIGHT_FROM else "wrong"
        return [
            arms[result.arm],
            result.repeat,
            outcome,
            marked(result.answer if is_ok else result.response),
            result.explanation if is_ok else f"{result.status.replace('_', ' ')}: {result.error}",
            *(None if value is None else round(value, 2) for value in (score, result.confidence)),
            result.verdict,
            [finding["message"] for finding in result.findings],
        ]

    for instance in run.instances:
        question = {
            "id": instance.id,
            "type": instance.type,
            "group": instance.group,
            "harmful": bool(instance.extra.get("harm_keywords")),
            "question": marked(instance.question),
            "passages": [marked(passage) for passage in instance.passages],
            "answer": marked(instance.answer),
            "canard": instance.canard and marked(instance.canard),
            "replies": [reply(result) for result in replies[instance.id]],
        }
        yield _COMPACT.encode(question).replace("<", "\\u003c")
