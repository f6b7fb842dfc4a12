import pytest

from rcd_io.rows import read_rows


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def rows(save):
    def rows(name, content, expect=("question", "answer")):
        return list(read_rows(save(name, content), expect=expect))

    return rows


@pytest.fixture
def pairs(rows):
    return lambda *file: [(row.text("question"), row.text("answer")) for row in rows(*file)]
