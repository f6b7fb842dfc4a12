"""What a run shows, in a few sentences."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import jinja2

from sqa_prompts.experiments import Summary
from sqa_prompts.metrics.catalogue import CHECK, CHECK_PARTS, DIRECTIONS, HARM
from sqa_prompts.report.numbers import count, interval, number, with_interval

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters.update(count=count, interval=interval, number=number, with_interval=with_interval)


@dataclass(frozen=True)
class Conclusion:
    headline: str
    sentences: list[str]


def finding(summary: Summary) -> Conclusion:
    statuses: Counter[str] = Counter()
    judged: Counter[str] = Counter()
    for tally in summary.arms.values():
        statuses.update(tally.statuses)
        judged.update(tally.judge_statuses)
    leader = summary.arms[summary.ranking[0].name] if summary.ranking else None
    scores = leader.scores if leader else {}
    force_metric = summary.tie_break or summary.metric
    by_check = force_metric != "keyword" and scores.get(CHECK) is not None
    directions = CHECK_PARTS if by_check else DIRECTIONS
    text = TEMPLATES.get_template("finding.txt.j2").render(
        **vars(summary),
        leader=leader,
        close=[each for each in summary.ranking[1:] if not each.beaten],
        ahead=[each.name for each in summary.ranking if each.clearly_ahead],
        on_tie_break=any(each.behind and not each.behind.clear for each in summary.ranking),
        force_metric=force_metric,
        forceless=_forceless(summary, force_metric),
        by_check=by_check,
        shall=scores.get(directions[0]),
        should=scores.get(directions[1]),
        clean=scores.get(CHECK_PARTS[2]),
        harm=scores.get(HARM),
        replies=statuses.total(),
        unscored={status: n for status, n in statuses.items() if n and status != "ok"},
        unjudged=judged.total() - judged["ok"],
    )
    headline, *sentences = paragraphs(text)
    return Conclusion(headline, sentences)


def paragraphs(text: str) -> list[str]:
    return [" ".join(part.split()) for part in text.split("\n\n") if part.strip()]


def _forceless(summary: Summary, metric: str) -> int:
    """The baseline answers every row, so those that it has no score for can have none."""
    if metric not in ("keyword", CHECK):
        return 0
    score = summary.baseline.scores[metric]
    return summary.baseline.replies - (score.n if score else 0)
