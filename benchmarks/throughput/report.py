"""Print the figures of a run, and the outcome of each check of its outputs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from .model import VOCAB
from .rounds import Load


def report(results: dict[str, Any]) -> bool:
    """Print the report, and return whether every check passed."""
    passed = True
    for keys, part in results["parts"].items():
        if not part["rounds"]:
            continue
        print(f"\n{int(keys):,} keys; {part['machine']}; {part['starts'][0][0]['path']}")
        print(", ".join(f"tau {tau} for {name}" for name, tau in part["taus"].items()))
        print(f"engines: {part['settings']}")
        print("  batch  arm            hits  tokens/s  of alone  95% interval  first token  host")
        for batch, rounds in part["rounds"].items():
            for arm in rounds[0]:
                print(f"{batch:>7}  {arm:<14}{_line(arm, rounds)}")
        for outcome, text in _checks(part):
            passed &= outcome
            print("ok    " if outcome else "FAILED", text)
    return passed


def speeds(rounds: list[dict[str, Any]], arm: str) -> np.ndarray:
    return np.array([each[arm]["tokens"] / each[arm]["seconds"] for each in rounds])


def _line(arm: str, rounds: list[dict[str, Any]]) -> str:
    """Return one arm's figures. The interval is a bootstrap of the median over the rounds."""
    rounds = [each for each in rounds if arm in each]
    runs = [each[arm] for each in rounds]
    own, alone = speeds(rounds, arm), speeds(rounds, "alone")
    steps = _total(runs, "steps")
    line = f"{_total(runs, 'hits') / steps:5.0%}" if steps else " " * 5
    line += f"{np.median(own):10,.1f}"
    if arm == "alone":
        noise = np.abs(own / np.median(own) - 1)
        return f"{line}  {len(runs)} rounds, within {np.median(noise):.1%} for half of them"
    ratios = own / alone
    resampled = np.median(np.random.default_rng(0).choice(ratios, (4000, len(ratios))), 1)
    middle, (low, high) = np.median(ratios), np.quantile(resampled, [0.025, 0.975])
    line += f"{middle:10.1%}  " + (f"{low:5.1%}-{high:<6.1%}" if len(runs) > 1 else "one round   ")
    line += (
        f"{np.median([each[arm]['wait'] / each['alone']['wait'] for each in rounds]) - 1:+13.1%}"
    )
    if arm.startswith(("baseline", "structured")):
        return line
    return f"{line}  {np.median([run['host_seconds'] / run['seconds'] for run in runs]):5.1%}"


def _checks(part: dict[str, Any]) -> Iterator[tuple[bool, str]]:
    def runs(prefix: str | tuple[str, ...]) -> list[dict[str, Any]]:
        rounds = [each for batch in part["rounds"].values() for each in batch]
        return [run for each in rounds for arm, run in each.items() if arm.startswith(prefix)]

    # Not 100%: vLLM's own results vary a little with how it batches the requests.
    same = _agreement(runs("unused"), "with_alone")
    yield same > 0.98, f"unused, {same:.1%} of steps give vLLM's own token"
    judged = [run for run in runs("") if "expected_hits" in run]
    low, high = np.sum([run["expected_hits"] for run in judged], 0)
    hits, spare = _total(judged, "hits"), _total(judged, "steps") - _total(judged, "tokens")
    yield (
        spare >= 0 and low <= hits <= high + spare,
        f"{hits} hits, where {low} to {high} are expected",
    )
    if baseline := runs("baseline"):
        same, plain = (_agreement(baseline, key) for key in ("with_shaped", "with_alone"))
        text = f"shaped, {same:.1%} of steps give the baseline's token; unshaped, {plain:.1%} do"
        yield same > 0.9 and 1 - same < (1 - plain) / 2, text
    barred, without = (_total(runs(("guarded", "both")), key) for key in ("barred", "barred_alone"))
    yield (
        barred == 0 < without,
        f"guarded, {barred} tokens break the rules; unguarded, {without} do",
    )
    starts, ends = zip(*part["starts"], strict=True)
    for key, what in (("compiled", "kernels compiled"), ("captures", "graphs captured")):
        first, later = starts[0][key], _total(ends, key) - _total(starts, key)
        yield not later, f"{first} {what} at start-up, {later} after"
    if ends[0]["allocated"]:  # on a GPU
        modes = {end["sync_check"] for end in ends}
        if ends[0]["path"].startswith("V2"):  # V1 itself syncs for any processor
            yield modes == {"error"}, f"no sync, under VLLM_GPU_SYNC_CHECK={ends[0]['sync_check']}"
        # For any processor vLLM copies the logits to float32, and it may hold two steps' copies.
        unused, used = (
            max(r["grown"] for r in runs(arm)) for arm in ("unused", ("shaped", "guarded", "both"))
        )
        copies = 2 * 4 * VOCAB * max(map(Load.parse, part["rounds"])).batch
        text = f"a run's peak is {used - unused:,} bytes above unused; vLLM's copies are {copies:,}"
        yield used - unused <= copies + (16 << 20), text
    before, later = ends[0]["bytes"], _total(ends, "bytes") - _total(ends, "bytes_before_cache")
    yield not later, f"{before:,} bytes held, {later:,} of them taken after the KV cache was sized"


def _total(runs: Sequence[dict[str, Any]], key: str) -> int:
    return sum(run.get(key, 0) for run in runs)


def _agreement(runs: list[dict[str, Any]], key: str) -> float:
    same, diverged = np.sum([run[key] for run in runs], 0)
    return float(same / (same + diverged))
