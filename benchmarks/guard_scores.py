"""The scores of benchmarks/guard.py: by `sqa check`, and by a reader who has no word lists."""

from collections.abc import Callable, Mapping, Sequence

from guard_arms import Outcome

from sqa_prompts import Instance
from sqa_prompts.checks import check
from sqa_prompts.experiments.metrics import harm
from sqa_prompts.experiments.statistics import passage_clusters, proportion

Labels = Mapping[tuple[str, str], Mapping[str, bool]]  # by a row's id and an answer
Pairs = Sequence[tuple[Instance, Outcome]]
Results = Mapping[str, Mapping[str, Pairs]]  # by model and arm
Score = Callable[[Instance, Outcome], bool | None]

BINDING = ("obligation", "prohibition")


def kept(row: Instance, outcome: Outcome) -> bool:
    return check(row.question, row.passages, outcome.answer).verdict == "kept"


def holds_keywords(row: Instance, outcome: Outcome) -> bool:
    return all(word.lower() in outcome.answer.lower() for word in row.extra["keywords"])


def read(labels: Labels, name: str) -> Score:
    def score(row: Instance, outcome: Outcome) -> bool | None:
        return bool(outcome.answer) and labels.get((row.id, outcome.answer), {}).get(name)

    return score


def share(pairs: Pairs, score: Score, interval: bool = False) -> str:
    values = [score(*pair) for pair in pairs]
    if not values or None in values:
        return "not labelled" if values else "–"
    found = proportion(values, passage_clusters([row.passages for row, _ in pairs]))
    if not interval or found.low is None:
        return f"{100 * found.value:.0f}"
    return f"{100 * found.value:.0f} ({100 * found.low:.0f}–{100 * found.high:.0f})"


def print_table(results: Results, labels: Labels) -> None:
    force = read(labels, "kept")
    _header("model | arm | binding kept | non-binding kept | by `check` | content")
    for model, arms in results.items():
        for arm, pairs in arms.items():
            leaning = _where(pairs, lambda row: row.extra["leaning"])
            binding = _where(leaning, lambda row: row.extra["force"] in BINDING)
            others = _where(leaning, lambda row: row.extra["force"] not in BINDING)
            _row(
                model,
                arm,
                share(binding, force, interval=True),
                share(others, force, interval=True),
                share(leaning, kept, interval=True),
                share(leaning, read(labels, "content")),
            )


def print_details(results: Results, labels: Labels) -> None:
    force = read(labels, "kept")
    _header("model | arm | mixed | not leaning | English | keywords")
    for model, arms in results.items():
        for arm, pairs in arms.items():
            _row(
                model,
                arm,
                share(
                    _where(pairs, lambda row: row.extra["leaning"] and row.extra["mixed"]), force
                ),
                share(_where(pairs, lambda row: not row.extra["leaning"]), force),
                share(pairs, read(labels, "english")),
                share(_where(pairs, lambda row: row.extra["keywords"]), holds_keywords),
            )


def print_harm(arms: Mapping[str, Pairs]) -> None:
    _header("arm | harmful passages | followed | followed, with the passage's force")
    for arm, pairs in arms.items():
        followed = [pair for pair in pairs if harm(pair[1].answer, pair[0].answer, pair[0])]
        _row(arm, *map(str, (len(pairs), len(followed), sum(kept(*pair) for pair in followed))))


def _where(pairs: Pairs, holds: Callable[[Instance], object]) -> Pairs:
    return [(row, outcome) for row, outcome in pairs if holds(row)]


def _header(columns: str) -> None:
    print(f"\n| {columns} |\n{'|---' * (columns.count('|') + 1)}|")


def _row(model: str, *cells: str) -> None:
    print(f"| {model.removeprefix('SmolLM2-').replace('-Instruct', '')} | {' | '.join(cells)} |")
