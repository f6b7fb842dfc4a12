import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from rcd_io.errors import InputError
from sqa_prompts.cli import app

ONE = ["--question", "Should I wear boots?", "--passage", "Boots shall be worn."]


def sqa(*arguments):
    return CliRunner().invoke(app, ["check", "--no-meaning", *map(str, arguments)])


@pytest.fixture
def table(tmp_path):
    def write(text):
        (tmp_path / "rows.csv").write_text(text)
        return tmp_path / "rows.csv"

    return write


@pytest.mark.parametrize(
    ("response", "status"),
    [("You must.", 0), ("You should.", 1), ("", 1), ("You must. You must also pay a toll.", 1)],
)
def test_any_drift_or_finding_exits_with_1(response, status):
    result = sqa(*ONE, "--response", response, "--json")
    assert (result.exit_code, bool(json.loads(result.stdout)["findings"])) == (status, bool(status))


def test_a_file_gives_a_line_a_row(table):
    rows = table(
        "ID;Question;Context;Answer;Response\n"
        "a;Boots?;Boots shall be worn.;They must be worn.;They should be worn.\n"
        ";Hats?;;;They should be worn.\n"
        "c;Hats?;;They should be worn.;\n"
    )
    result = sqa(rows, "--passage", "Hats should be worn.", "--json")
    found = [json.loads(line) for line in result.stdout.splitlines()]
    verdicts = [(row["id"], row["verdict"]) for row in found]
    assert verdicts == [("a", "weakened"), ("2", "kept"), ("c", "unstated")]
    assert found[0]["findings"][0]["response_words"] == "They should be worn."
    assert sqa(rows, "--passage", "Hats should be worn.").stdout.endswith(
        "3 checked: 1 weakened, 1 kept, 1 unstated\n"
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,passage,reply\nWhy?,Boots shall be worn.,Yes\n", "line 2: no 'response' column"),
        ("question,passage,answer\nWhy?,Boots shall be worn.,Yes\n", "no 'response' column"),
        ("question,response\nWhy?,Yes\n", "no 'passages' column"),
        ("question,passage,response\n,Boots shall be worn.,Yes\n", "'question' is empty"),
        (
            f"question,passage,response\nWhy?,Run.,{'a' * 20_001}\n",
            "line 2: the response is longer",
        ),
    ],
    ids=["response", "answer", "passages", "question", "size"],
)
def test_a_bad_row_is_named(table, text, cause):
    error = sqa(table(text)).exception
    assert isinstance(error, InputError)
    assert cause in str(error)


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"answer": "You must."}, "line 2: no 'response' column"),
        ({"response": "You must. " * 2001}, "line 2: the response is longer than 20,000"),
        ({"response": ["You must."]}, "line 2: 'response' must be text"),
    ],
    ids=["missing", "long", "list"],
)
def test_a_bad_row_is_refused_and_the_rest_are_checked(tmp_path, fields, cause):
    asked = {"question": "Boots?", "passages": ["Boots shall be worn."]}
    rows = [{"response": "You must."}, fields, {"response": "You should."}]
    (path := tmp_path / "rows.jsonl").write_text("\n".join(json.dumps(asked | r) for r in rows))
    result = sqa(path, "--json")
    found = [json.loads(line) for line in result.stdout.splitlines()]
    assert [row["verdict"] for row in found] == ["kept", None, "weakened"]
    assert cause in found[1]["error"]
    assert isinstance(result.exception, InputError)
    assert str(result.exception).startswith("1 of 3 rows refused")
    assert "[2] refused: " in sqa(path).stdout


def test_it_says_when_a_language_was_beyond_the_model(caplog):
    asked = ["--question", "Hva gjelder?", "--passage", "Gjestene skal dusje først."]
    result = CliRunner().invoke(app, ["check", *asked, "--response", "De må dusje først."])
    assert result.exit_code == 0
    assert "reads English only" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "missing --question, --passage, --response;"),
        (ONE, "missing --response;"),
        (["rows.csv", "--response", "Yes."], "give "),
        (["--meaning-model", "other/model"], "give either --no-meaning or"),
    ],
)
def test_it_wants_a_file_or_all_three_options(arguments, message):
    assert str(sqa(*arguments).exception).startswith(message)


def test_a_response_cannot_steer_the_terminal():
    shown = sqa(*ONE, "--response", "You should \x1b[2Jwear boots.").stdout
    assert "\\x1b[2J" in shown
    assert "\x1b" not in shown


def test_words_are_laid_over_the_built_in_ones(tmp_path):
    words = tmp_path / "words.yaml"
    words.write_text("en:\n  answers:\n    nouns: {obligation: golden rule}\n")
    assert sqa(*ONE, "--response", "It is a golden rule.", "--words", words).exit_code == 0


def test_it_imports_no_torch_where_no_model_is_needed():
    script = (
        "import sys; from sqa_prompts.cli import app\n"
        "app(sys.argv[1:], standalone_mode=False); print('torch' in sys.modules)"
    )
    command = [sys.executable, "-c", script, "check", *ONE, "--response", "You must."]
    assert subprocess.check_output(command, text=True).split()[-1] == "False"
