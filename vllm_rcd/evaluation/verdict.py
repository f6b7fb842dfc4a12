"""What the figures amount to, in a word and a sentence."""

from typing import Any

LEAST_PAIRS = 20  # with fewer, resampling gives intervals that cannot be trusted


def conclude(report: dict[str, Any]) -> tuple[str, str]:
    ranked = report["criterion"] == "mc2"
    pairs = report["clusters"]
    gain, repetition = report["tuned"][report["criterion"]], report["tuned"]["repetition"]
    effect = "favour right answers over wrong ones" if ranked else "expect the right answers"
    if not any(row["hit_rate"] for row in report["grid"]):
        return "unused", "No token of a right answer had a neighbour, at any tau."
    if pairs < LEAST_PAIRS:
        given = report["pairs_with_wrong_answers"] if ranked else report["pairs"]
        kind = ("pairs" if pairs == given else "clusters") + (
            " with wrong answers" if ranked else ""
        )
        return "too_few", f"Too few {kind} to tell: {pairs}. Give at least {LEAST_PAIRS}."
    if gain["high"] < 0:
        return "hurts", f"The store hurts. Even tuned, it makes the model {effect} less."
    if gain["low"] <= 0:
        return "unclear", "No sign that the store helps: even tuned, its gain is within the noise."
    if report["tuned_over_temperature"]["low"] <= 0:
        return "temperature", (
            "No sign that the store's content helps: it gains, but not clearly more than "
            "a change of temperature does without it."
        )
    if repetition and (repetition["low"] or 0) > 0:
        return "mixed", f"The store makes the model {effect} more, but also repeat itself more."
    return "helps", f"The store helps. At the best setting it makes the model {effect} more."


def caveats(report: dict[str, Any], verdict: str) -> list[str]:
    notes, gains = [], verdict in ("helps", "mixed")
    if report["pairs_in_store"]:
        notes.append(
            f"Left out, as the store was built from them: {report['pairs_in_store']:,} pairs."
        )
    if report["pairs_with_stored_answer"]:
        notes.append(
            f"The store holds a right answer to {report['pairs_with_stored_answer']:,} of the "
            "pairs word for word. If they are its own questions reworded, they flatter it."
        )
    if report["criterion"] != "mc2":
        notes.append(
            "Fewer than half of the pairs have a wrong answer, so this tests whether the store "
            "teaches your answers' wording, not whether it tells right from wrong. "
            "For that, fill in a `wrong_answer` column."
        )
    elif gains and report["tuned"]["right_logprob"]["high"] < 0:
        notes.append(
            "Right answers become less likely too, only less so than wrong ones. "
            "Read some answers before you serve this setting."
        )
    if gains and report["default"][report["criterion"]]["high"] < 0:
        notes.append("The default alpha and tau do harm, so send the best ones with each request.")
    if loops := report["loops"]:
        written = len(report["samples"])
        notes.append(f"Answers that loop only with the tuned store: {loops} of {written}.")
    if gains and not report["tuned"]["repetition"]:
        notes.append("No answers were written, so repetition is not measured.")
    return notes
