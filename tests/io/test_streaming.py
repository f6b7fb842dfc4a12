import json
import os
import tracemalloc
from pathlib import Path

import pytest

from rcd_io import limits
from rcd_io.errors import InputError
from rcd_io.rows import read_rows

WRITERS = {
    "a.jsonl": lambda cells: "".join(json.dumps({"question": cell}) + "\n" for cell in cells),
    "a.json": lambda cells: json.dumps({"data": [{"question": cell} for cell in cells]}),
    "a.csv": lambda cells: "question\n" + "".join(f'"{cell}"\n' for cell in cells),
}


@pytest.mark.parametrize("name", WRITERS)
def test_memory_does_not_grow_with_the_rows(save, name):
    peaks = []
    for count in (400, 1_200):
        path = save(name, WRITERS[name](["x" * 8_000] * count))
        tracemalloc.start()
        try:
            assert sum(1 for _ in read_rows(path, expect=["question"])) == count
            peaks.append(tracemalloc.get_traced_memory()[1])
        finally:
            tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


@pytest.mark.parametrize("name", WRITERS)
def test_the_limit_is_on_a_row_and_not_on_the_file(rows, monkeypatch, name):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 200_000)
    assert len(rows(name, WRITERS[name](["x\n" * 500] * 500))) == 500
    with pytest.raises(InputError, match=r"line \d: the row is longer than 200,000"):
        rows(name, WRITERS[name](["a", "long\n" * 80_000]))


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="no /dev/fd")
@pytest.mark.parametrize("name", WRITERS)
def test_a_pipe_is_read_by_its_content(name):
    reader, writer = os.pipe()
    os.write(writer, WRITERS[name](["a", "b"]).encode())
    os.close(writer)
    try:
        for _ in range(2):  # `rcd build` looks for a bad row first
            assert [row.text("question") for row in read_rows(f"/dev/fd/{reader}")] == ["a", "b"]
    finally:
        os.close(reader)


@pytest.mark.parametrize("limit", ["HELD_ROWS", "HELD_BYTES", "CELLS"])
def test_only_rows_that_are_held_are_limited_in_number(save, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    path = save("a.csv", WRITERS["a.csv"]("abc"))
    assert len(list(read_rows(path, streamed=True))) == 3
    with pytest.raises(InputError, match="more than the limit of 2 "):
        list(read_rows(path))
