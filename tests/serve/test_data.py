"""The data folder: it opens in later releases, and one process has it at a time."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from sqa_prompts import EndpointSpec, InputError
from sqa_prompts.search import models
from sqa_prompts.serve import database, exports
from sqa_prompts.serve.database import Database
from tests.conftest import MODEL
from tests.experiments.stage import sqa
from tests.serve.conftest import BONUS, PROXY, VISITORS, running

FROZEN = Path(__file__).with_name("frozen")  # never write it again


@pytest.fixture
def data(tmp_path):
    return shutil.copytree(FROZEN / "v1", tmp_path / "data")


def test_the_frozen_sample_opens_whole_with_the_documents_in_another_folder(data, starting):
    with starting(PROXY) as site:
        ann, hana, owner = site.person("ann"), site.person("hana", "hr"), site.person("olga")
        assert "Answers are for welder" in ann.read("/") and VISITORS in ann.read("/history")
        assert "Approved by the owner Also at night." in ann.ask(VISITORS)
        assert "percent" not in ann.ask(BONUS) and "12 percent" in hana.ask(BONUS)
        assert "Ladders shall be inspected" in ann.ask("Must ladders be inspected?")
        assert "Not at night" in owner.get("/owner/log.csv").text
        assert "Force changed: 1" in owner.read(site.page_of("handbook-2025.md"))
        assert len(site.site.library.shelf.documents) == 4


def test_a_migration_is_applied_whole_or_not_at_all(data, tmp_path, monkeypatch):
    scripts = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(database, "MIGRATIONS", scripts)
    following = scripts / f"{len([*scripts.iterdir()]) + 1}.sql"
    following.write_text("DELETE FROM turns; SELECT missing FROM people;")
    with pytest.raises(InputError, match="no such column"):
        Database(data)
    following.write_text("ALTER TABLE people ADD COLUMN language TEXT DEFAULT 'en';")
    for _ in range(2):
        with closing(Database(data)) as opened:
            assert opened.value("SELECT language FROM people") == "en"
            assert len([*exports.log(opened)]) == 3


def test_a_later_version_or_another_file_is_refused_and_left_alone(data):
    file = data / database.FILE
    with closing(sqlite3.connect(file)) as connection:
        connection.execute("PRAGMA user_version = 99")
    for content, said in ((file.read_bytes(), "version 99"), (b"minutes " * 100, "not a database")):
        file.write_bytes(content)
        with pytest.raises(InputError, match=said):
            Database(data)
        assert file.read_bytes() == content


def test_the_folder_is_private_and_for_one_server(tmp_path):
    with (
        closing(Database(tmp_path / "new")),
        pytest.raises(InputError, match="another `sqa serve`"),
    ):
        Database(tmp_path / "new")
    assert (tmp_path / "new").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ([], "give --docs"),
        (["--docs", "nowhere", "--port", 0], "nowhere: no such file"),
        (["--docs", ".", "--host", "0.0.0.0"], "needs sign-in"),
        (
            ["--trusted-proxy", "::1", "--owner", "o", "--public-url", "https://a.test"],
            "give --data",
        ),
    ],
)
def test_the_command_refuses_to_start(arguments, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = sqa("serve", *arguments)
    assert result.status == 2 and said in result.err and not [*tmp_path.iterdir()]


def test_the_command_stops_if_a_model_cannot_be_loaded(
    docs, tmp_path, server, embedded, monkeypatch
):
    def missing(name, *_):
        raise InputError(f"cannot load the reranker {name}")

    monkeypatch.setattr(models, "rerank", missing)
    monkeypatch.setattr(models, "is_word", missing)
    options = "--data", tmp_path / "data", "--port", 0, "--base-url", server.url
    result = sqa("serve", "--docs", docs, *options)
    assert result.status == 2 and "cannot load the reranker" in result.err
    assert "Starting at" in result.err and "Ready" not in result.err


@pytest.mark.model
def test_with_the_real_search_and_a_model_in_the_process(docs, tmp_path):
    with running([docs], tmp_path / "data", EndpointSpec(model=MODEL)) as site:
        assert site.person().get("/health").json()["model"] == "ok"
        reply = site.person().chat("Does a guest need to register on arrival?").json()
        assert reply["sqa"]["status"] == "ok" and reply["usage"]["completion_tokens"] > 0
        assert "Visitors shall sign in" in reply["choices"][0]["message"]["content"]
