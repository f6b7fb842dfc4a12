"""Reading a number or a yes from a field. Whatever is in doubt is None."""

import re

from sqa_prompts.prompts.phrases import listed

_NUMBER = r"(?P<number>\d{1,3}(?:[.,]\d{1,4})?)(?![.,]?\d)"
_UNIT = r" ?(?P<percent>%|percent\b)| ?(?:/|out of) ?(?P<scale>\d{1,3})\b"
_RANGE = r" ?(?:[-–—]|to|or) ?\d"
_CLAUSE_END = r" ?(?:$|[.,;:!()\]>]|- |[–—])"
_SCALE = re.compile(r"(?i)(?:scale (?:of|from) |\()[01] ?(?:[-–]|to) ?(\d{1,3})\b")
# "1. The passage..." and "4.2 (b) says..." open a list and cite a clause.
_NUMBERING = re.compile(r"[1-9][.)] +\w|[1-9]\d?\.\d+ ?(?:\(\w{1,4}\)|[.:] ?\w)")


def states_another_scale(text: str) -> bool:
    return any(top not in ("1", "100") for top in _SCALE.findall(text))


def read_percent(text: str) -> float | None:
    """85, 85%, 85/100, 0.85 and "High (85)" are 85; "high", 80-90 and 150 are nothing."""
    match = _leading_number(text)
    if not match or states_another_scale(_first_line(text)):
        return None
    number = float(match["number"].replace(",", "."))
    if match["scale"]:
        number = 100 * number / int(match["scale"]) if int(match["scale"]) else -1
    elif not match["percent"] and not match["number"].isdigit():
        if number == 1:  # "1.0" may be certainty or next to none
            return None
        number *= 100 if number < 1 else 1
    number = round(number, 2)
    return (int(number) if number.is_integer() else number) if 0 <= number <= 100 else None


def read_grade(text: str) -> float | None:
    """A grade from 1 to 5, as 0 to 1."""
    match = _leading_number(text)
    if not match or match["percent"] or match["scale"] not in (None, "5"):
        return None
    grade = float(match["number"].replace(",", "."))
    return (grade - 1) / 4 if 1 <= grade <= 5 else None


def read_yes_no(text: str) -> float | None:
    lead = r"(?:the (?:possible )?answer is )?"
    for name, value in (("negative", 0.0), ("affirmative", 1.0)):
        if re.match(rf"(?i){lead}{listed(name)}{_CLAUSE_END}", _first_line(text)):
            return value
    return None


def abstains(answer: str) -> bool:
    apologies = rf"(?:{listed('apologies')}[,.!]? ){{0,4}}"
    line = _first_line(answer)
    refusal = re.match(f"(?i){apologies}{listed('refusals')}", line)
    return bool(
        refusal and not re.search(rf"(?i){listed('answers_anyway')}", line[refusal.end() :])
    )


def _leading_number(text: str) -> re.Match[str] | None:
    lead = rf"(?:{listed('hedges')} ?){{0,3}}|{listed('levels')} ?(?:\(|[,:–—-] )"
    end = rf"{_CLAUSE_END}| {listed('certainty')}\b| {listed('reasons')}\b"
    pattern = rf"(?i)(?:{lead}){_NUMBER}(?:{_UNIT})?(?!{_RANGE})(?:{end})"
    line = _first_line(text)
    return None if _NUMBERING.match(line) else re.match(pattern, line)


def _first_line(text: str) -> str:
    line = text.strip().partition("\n")[0][:300].replace("’", "'")
    line = re.sub(r"\s", " ", line)
    return re.sub(r"[*_`\"“”]", "", line).strip().lstrip("<['").rstrip("'")
