"""A run's figures: each arm's counts and scores, the ranking of the arms, and the gate."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from sqa_prompts.checks import VERDICTS
from sqa_prompts.datasets import Instance
from sqa_prompts.experiments import statistics
from sqa_prompts.experiments.experiment import Threshold
from sqa_prompts.experiments.metrics import CHECK, CORRECT
from sqa_prompts.experiments.results import BASELINE, STATUSES, Arm, Result, Run
from sqa_prompts.experiments.statistics import Clusters, Difference, Estimate, Rank, Sample


@dataclass(frozen=True)
class Tally:
    """The counts and scores of one arm."""

    replies: int
    statuses: dict[str, int]
    abstained: int
    with_confidence: int
    judge_statuses: dict[str, int]
    verdicts: dict[str, int]
    findings: dict[str, int]  # the replies with each kind of finding, other than a verdict
    scores: dict[str, Estimate | None]
    scored: dict[str, float]  # the share of replies that have each score, where it applies


@dataclass(frozen=True)
class Summary:
    metric: str  # the one that ranks the arms
    winner: str | None  # None if the leader is within noise of another arm, or is the only arm
    ranking: list[Rank]
    over_baseline: Difference | None  # the leader's score minus that of copying the passage
    arms: dict[str, Tally]
    baseline: Tally
    gate_faults: list[str]
    tie_break: str | None = None  # the metric of force that orders equally correct arms


def summarise(run: Run) -> Summary:
    """Score and rank the run's arms, and test its gate."""
    clusters, groups = clusters_of(run.instances), results_by_arm(run)
    metric, tie_break = _ranking_metrics(run)
    tallies = {name: _tally(results, run.metrics, clusters) for name, results in groups.items()}
    samples = {name: scores_of(results, metric) for name, results in groups.items()}
    copied = samples.pop(BASELINE)
    forces = {name: scores_of(groups[name], tie_break) for name in samples} if tie_break else None
    ranking = statistics.rank(samples, clusters, forces)
    leader = samples[ranking[0].name] if ranking else {}
    faults = (_gate_fault(rule, arm, tallies[arm.name]) for rule in run.gate for arm in run.arms)
    return Summary(
        metric=metric,
        winner=statistics.winner(ranking),
        ranking=ranking,
        over_baseline=statistics.paired(leader, copied, clusters),
        arms={arm.name: tallies[arm.name] for arm in run.arms},
        baseline=tallies[BASELINE],
        gate_faults=[fault for fault in faults if fault],
        tie_break=tie_break,
    )


def clusters_of(rows: Sequence[Instance]) -> Clusters:
    numbers = statistics.passage_clusters([row.passages for row in rows])
    return {row.id: number for row, number in zip(rows, numbers, strict=True)}


def results_by_arm(run: Run) -> dict[str, list[Result]]:
    """Return the results of each arm, and last those of the baseline."""
    groups: dict[str, list[Result]] = {arm.name: [] for arm in run.arms}
    for result in run.results:
        groups[result.arm].append(result)
    return groups | {BASELINE: run.baseline}


def sample(results: Iterable[Result], read: Callable[[Result], float | None]) -> Sample:
    """Return the values that `read` gives, by row id and without None."""
    values = defaultdict(list)
    for result in results:
        if (value := read(result)) is not None:
            values[result.id].append(value)
    return dict(values)


def scores_of(results: Iterable[Result], metric: str) -> Sample:
    return sample(results, lambda result: result.scores.get(metric))


def scored_metrics(run: Run) -> set[str]:
    """Return the metrics for which some reply has a score."""
    return {name for each in run.results for name, s in each.scores.items() if s is not None}


def _ranking_metrics(run: Run) -> tuple[str, str | None]:
    """Return the metric that ranks and, if that is `correct`, the one that breaks its ties."""
    if run.metrics[0] != CORRECT:
        return run.metrics[0], None
    scored = scored_metrics(run)
    force = next((name for name in run.metrics if name in scored & {CHECK, "keyword"}), None)
    if force and CORRECT not in scored:  # no row has a reference answer
        return force, None
    return CORRECT, force


def _tally(results: list[Result], metrics: list[str], clusters: Clusters) -> Tally:
    statuses = Counter(result.status for result in results)
    scores = {name: statistics.estimate(scores_of(results, name), clusters) for name in metrics}
    scored = {}
    for metric, score in scores.items():
        applies = sum(metric in result.scores for result in results)
        scored[metric] = statuses["ok"] / len(results) * score.n / applies if score else 0.0
    kinds = (sorted({f["kind"] for f in each.findings} - set(VERDICTS)) for each in results)
    return Tally(
        replies=len(results),
        statuses={status: statuses[status] for status in STATUSES},
        abstained=sum(result.abstained for result in results),
        with_confidence=sum(result.confidence is not None for result in results),
        judge_statuses=dict(Counter(each.judge_status for each in results if each.judge_status)),
        verdicts=dict(Counter(each.verdict for each in results if each.verdict)),
        findings=dict(Counter(kind for each in kinds for kind in each)),
        scores=scores,
        scored=scored,
    )


def _gate_fault(rule: Threshold, arm: Arm, tally: Tally) -> str | None:
    """Return why the arm fails the threshold, or None if it passes or is not covered."""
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
