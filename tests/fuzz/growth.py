"""Looks for texts on which a parser's time grows faster than their length.

    python -m tests.fuzz.growth SECONDS [PARSER...]

It repeats a few pieces to two lengths and prints those that slow down. Times are too unsteady for
a test, so what it finds goes into test_limits.py, which runs under a cap.
"""

import random
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from sqa_prompts import InputError, check, guard_body, parse_response, read_statements, render
from tests.fuzz import pieces

SHORT, LONG = 2_000, 16_000  # characters
METHOD = "M((Pssg),(R_Ans,R_Conf))"
QUESTION, PASSAGE = "Do I have to wear gloves?", "Gloves shall be worn for 5 days unless it rains."


def document(suffix):
    def read(text):
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder, f"rules.{suffix}")).write_bytes(text.encode())
            return list(read_statements([path]))

    return read


PARSERS = {
    "response": (pieces.RESPONSE, lambda text: parse_response(text, METHOD)),
    "render": (pieces.RESPONSE, lambda text: render(METHOD, f"{text}?", [f"{text}."])),
    "provisions": (pieces.RULES, lambda text: list(read_statements(texts=[text]))),
    "checked": (pieces.RULES, lambda text: check(QUESTION, [PASSAGE], text, meaning=False)),
    "passage": (
        pieces.RULES,
        lambda text: check(QUESTION, [f"Gloves shall {text}"], "Yes.", meaning=False),
    ),
    "guard": (pieces.RULES, lambda text: guard_body(QUESTION, [f"Gloves shall {text}"])),
    "txt": (pieces.TEXT, document("txt")),
    "md": (pieces.TEXT, document("md")),
    "html": (pieces.MARKUP, document("html")),
}


def seconds(parse, unit, length):
    start = time.process_time()
    with suppress(InputError):
        parse(unit * (length // len(unit)))
    return time.process_time() - start


def main(budget, *names):
    tried = 0
    for name in cycle(names or PARSERS):
        if time.process_time() > float(budget):
            break
        vocabulary, parse = PARSERS[name]
        joint = random.choice(["", " "])
        unit = joint.join(random.choices(vocabulary, k=random.randint(1, 3))) + joint
        short, long = seconds(parse, unit, SHORT), seconds(parse, unit, LONG)
        if long > max(0.15, 2.5 * short * LONG / SHORT):
            print(f"{name}: {unit!r} takes {short:.3f} s, then {long:.3f} s", flush=True)
        tried += 1
    print(f"{tried} texts tried")


if __name__ == "__main__":
    main(*sys.argv[1:])
