import csv
import io
import json
import random

import pytest
import yaml

from rcd_io.errors import InputError
from tests.io.test_xlsx import TABLE, saved, workbook

PIECES = [*",;|\t\n\"'\\#:-[]{}& é中😀", "No", "007", "null", "NaN", "question", "sep=", "word"]


def table(separator):
    def write(records):
        text = io.StringIO()
        writer = csv.DictWriter(text, ["question", "answer"], delimiter=separator)
        writer.writeheader()
        writer.writerows(records)
        return text.getvalue()

    return write


WRITERS = {
    "comma.csv": table(","),
    "semicolon.csv": table(";"),
    "a.tsv": table("\t"),
    "a.json": lambda records: json.dumps(records, indent=1),
    "a.jsonl": lambda records: "\n".join(json.dumps(record) for record in records),
    "a.yaml": lambda records: yaml.safe_dump(records, allow_unicode=True),
}


def random_records(rng):
    def cell():
        # An apostrophe at the start may be the mark that keeps a formula text.
        return "".join(rng.choices(PIECES, k=rng.randrange(6))).strip().lstrip("'") + "."

    return [{"question": cell(), "answer": cell()} for _ in range(rng.randrange(1, 5))]


@pytest.mark.parametrize("name", WRITERS)
def test_whatever_is_written_is_read_back(rows, name):
    rng = random.Random(0)
    for _ in range(150):
        records = random_records(rng)
        content = WRITERS[name](records).encode(rng.choice(["utf-8", "utf-8-sig", "utf-16"]))
        assert [row.fields for row in rows(name, content)] == records


@pytest.mark.parametrize("name", [*WRITERS, "a.xlsx"])
def test_a_damaged_file_gives_rows_or_a_message_that_names_it(rows, name):
    rng = random.Random(0)
    book = saved(workbook(A=TABLE))
    refusals = []
    for _ in range(60):
        content = bytearray(
            WRITERS[name](random_records(rng)).encode() if name in WRITERS else book
        )
        for _ in range(rng.randrange(1, 4)):
            at = rng.randrange(len(content))
            content[at : at + rng.randrange(3)] = rng.choice([*PIECES, "\0", "!!", "*"]).encode()
        try:
            rows(name, bytes(content))
        except InputError as error:
            refusals.append(str(error))
    assert refusals
    assert all(name in message for message in refusals)
