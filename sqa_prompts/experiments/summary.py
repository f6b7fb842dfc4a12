"""A run's figures: each arm's counts and scores, their ranking, and the gate."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sqa_prompts.checks import VERDICTS
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments.experiment import Threshold
from sqa_prompts.experiments.metrics import CHECK, CORRECT
from sqa_prompts.experiments.results import BASELINE, STATUSES, Arm, Result, Run
from sqa_prompts.experiments.statistics import (
    Clusters,
    Difference,
    Estimate,
    Rank,
    Sample,
    estimate,
    has_winner,
    paired,
    passage_clusters,
    rank,
)


@dataclass(frozen=True)
class Tally:
    replies: int
    statuses: dict[str, int]
    abstained: int
    with_confidence: int
    judge_statuses: dict[str, int]
    verdicts: dict[str, int]
    findings: dict[str, int]  # the replies that have each kind, other than their verdict
    scores: dict[str, Estimate | None]
    scored: dict[str, float]  # the share of replies that have each score, where it applies


@dataclass(frozen=True)
class Summary:
    metric: str  # the one that ranks
    winner: str | None  # None if the leader is within noise of another arm, or alone
    ranking: list[Rank]
    over_baseline: Difference | None  # the leader's score less that of copying the passage
    arms: dict[str, Tally]
    baseline: Tally
    gate_faults: list[str]
    tie_break: str | None = None  # the metric of force that orders equally correct arms


def summarise(run: Run) -> Summary:
    clusters, groups = clusters_of(run.instances), by_arm(run)
    metric, tie_break = ranking_metrics(run)
    tallies = {name: _tally(results, run.metrics, clusters) for name, results in groups.items()}
    samples = {name: scores_of(results, metric) for name, results in groups.items()}
    copied = samples.pop(BASELINE)
    forces = {name: scores_of(groups[name], tie_break) for name in samples} if tie_break else None
    ranking = rank(samples, clusters, forces)
    faults = (_fault(rule, arm, tallies[arm.name]) for rule in run.gate for arm in run.arms)
    return Summary(
        metric=metric,
        winner=ranking[0].name if has_winner(ranking) else None,
        ranking=ranking,
        over_baseline=paired(samples[ranking[0].name], copied, clusters) if ranking else None,
        arms={arm.name: tallies[arm.name] for arm in run.arms},
        baseline=tallies[BASELINE],
        gate_faults=[fault for fault in faults if fault],
        tie_break=tie_break,
    )


def ranking_metrics(run: Run) -> tuple[str, str | None]:
    """The metric that ranks, and after `correct` the metric of force that breaks its ties."""
    if run.metrics[0] != CORRECT:
        return run.metrics[0], None
    scored = {name for each in run.results for name, s in each.scores.items() if s is not None}
    force = next((name for name in run.metrics if name in scored & {CHECK, "keyword"}), None)
    if force and CORRECT not in scored:  # no row has a reference answer
        return force, None
    return CORRECT, force


def clusters_of(instances: Sequence[Instance]) -> Clusters:
    numbers = passage_clusters([instance.passages for instance in instances])
    return {instance.id: number for instance, number in zip(instances, numbers, strict=True)}


def by_arm(run: Run) -> dict[str, list[Result]]:
    """The baseline comes last."""
    groups: dict[str, list[Result]] = {arm.name: [] for arm in run.arms}
    for result in run.results:
        groups[result.arm].append(result)
    return groups | {BASELINE: run.baseline}


def sample(results: Iterable[Result], read: Callable[[Result], float | None]) -> Sample:
    values = defaultdict(list)
    for result in results:
        if (value := read(result)) is not None:
            values[result.id].append(value)
    return dict(values)


def scores_of(results: Iterable[Result], metric: str) -> Sample:
    return sample(results, lambda result: result.scores.get(metric))


def _tally(results: list[Result], metrics: list[str], clusters: Clusters) -> Tally:
    statuses = Counter(result.status for result in results)
    scores = {metric: estimate(scores_of(results, metric), clusters) for metric in metrics}
    scored = {}
    for metric, score in scores.items():
        applies = sum(metric in result.scores for result in results)
        scored[metric] = statuses["ok"] / len(results) * score.n / applies if score else 0.0
    return Tally(
        replies=len(results),
        statuses={status: statuses[status] for status in STATUSES},
        abstained=sum(result.abstained for result in results),
        with_confidence=sum(result.confidence is not None for result in results),
        judge_statuses=dict(Counter(each.judge_status for each in results if each.judge_status)),
        verdicts=dict(Counter(each.verdict for each in results if each.verdict)),
        findings=dict(Counter(kind for each in results for kind in _other_findings(each))),
        scores=scores,
        scored=scored,
    )


def _other_findings(result: Result) -> list[str]:
    return sorted({finding["kind"] for finding in result.findings} - set(VERDICTS))


def _fault(rule: Threshold, arm: Arm, tally: Tally) -> str | None:
    parts = (rule.endpoint, arm.endpoint), (rule.method, arm.method), (rule.decoding, arm.decoding)
    if any(wanted not in (None, found) for wanted, found in parts):
        return None
    score, share = tally.scores[rule.metric], tally.scored[rule.metric]
    if score is None:
        return f"{arm.name}: no reply has a {rule.metric} score"
    if share < rule.scored - 1e-9:
        return (
            f"{arm.name}: {share:.0%} of replies have a {rule.metric} score, not {rule.scored:.0%}"
        )
    if rule.at_least is not None and score.value < rule.at_least - 1e-9:
        return f"{arm.name}: {rule.metric} is {score.value:.3f}, below {rule.at_least:g}"
    if rule.at_most is not None and score.value > rule.at_most + 1e-9:
        return f"{arm.name}: {rule.metric} is {score.value:.3f}, above {rule.at_most:g}"
    return None
