"""Run a page's blocks in order, in the working directory, and compare what they print."""

import ast
import io
import os
import re
import subprocess
import sys
from contextlib import redirect_stdout
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import pytest

from tests.conftest import MODEL
from tests.serving import PATH
from tests.shipping import parsers
from tests.shipping.pages import SHELLS, read_commands, shows

SERVER = re.compile(r"http://(?:127\.0\.0\.1|localhost):8000")
ELSEWHERE = re.compile(r"https?://[^\s\"']+|OpenAI\((?![^)]*base_url)")
LANGUAGE_MODEL = re.compile(
    r"\b(?:HuggingFaceTB/SmolLM|ibm-granite/granite-\d|Qwen/Qwen|microsoft/Phi|meta-llama/)[\w.-]+"
)
FILE_NAME = re.compile(r"# ([\w-]+\.(?:ya?ml|py))\b")
# What these print does not depend on a language model, so it is compared with the page.
MODEL_FREE = re.compile(r"sqa (render|check|provisions|guard|index)\b|.* --(help|version)\b")
CALLS_A_MODEL = re.compile(
    r"\b(MODEL|client|ask|ask_many|open_endpoint|\w+_experiment|\w+_store)\b"
)
MAY_FIND_FAULT = ("check", "calibrate", "run")
# Added to a command that matches the key, so that it takes seconds. The last of two flags counts.
SHORTENED = {
    r"sqa run .*--(preset|method) ": "--rows 2 --repeats 1 --constrained --max-chars 120",
    r"sqa run .*--preset ask": "--max-chars 20",
    r"sqa select ": "--rows 2",
    # A random model never ends an answer, and a run fails if all its answers are cut off.
    r"sqa (run|select) (?!.*(--preset ask|--model|--base-url|\.yaml))": f"--model {MODEL}",
    r"sqa ask ": "--max-chars 40",
    r"rcd build ": "--limit 4",
    r"rcd generate ": "--max-tokens 8",
    r"rcd eval ": "--limit 4 --samples 2 --max-tokens 4",
}


class Reader:
    def __init__(self, miniature, start_server):
        self.miniature, self.start_server = miniature, start_server
        self.names, self.variables, self.has_called_a_model = {}, {}, False

    def follow(self, block):
        if block.exempt:
            self._parse(block)
        elif block.language in SHELLS:
            commands = read_commands(block)
            printed = [self._run_command(command) for command in commands]
            if None not in printed:
                _compare(block.shown, "".join(printed))
        elif name := FILE_NAME.match(block.text):
            Path(name[1]).write_text(self._adapt(block.text)[0], "utf-8")
        if block.language == "python" and not block.exempt and not block.starts_vllm:
            self._run_python(block)

    def _parse(self, block):
        if block.language == "python":
            parsers.parse_python(block.text)
        elif block.language in SHELLS:
            for command in read_commands(block):
                parsers.parse_command(*command.split({"MODEL": MODEL}))

    def _adapt(self, text):
        """Put the tests' server and model into the text. Return it, and that model."""
        elsewhere = ELSEWHERE.search(SERVER.sub("", text))
        assert not elsewhere, f"{elsewhere[0]} is not our server: mark the block as not run"
        model = MODEL if SERVER.search(text) or "client." in text else self.miniature
        text = SERVER.sub(lambda _: self.start_server().removesuffix("/v1"), text)
        return LANGUAGE_MODEL.sub(model, text), model

    def _run_command(self, command):
        """Return what it prints, or None if that cannot be compared."""
        settings, words = command.split({"MODEL": MODEL} | self.variables)
        if parsers.is_never_run(words):
            return parsers.parse_command(settings, words)
        command.line, model = self._adapt(command.line)
        settings, words = command.split(self.variables | {"MODEL": model})
        if not words:
            self.variables |= settings
            return ""
        with patch.dict(os.environ, self.variables | settings | {"MODEL": model, "PATH": PATH}):
            if words[0] in parsers.APPS and not {"|", "&&", "||", "<"} & set(words):
                printed = _run_ours(words)
            else:
                shell = ["bash", "-euo", "pipefail", "-c", command.line]
                printed = subprocess.check_output(shell, text=True, timeout=300)
        if not MODEL_FREE.match(" ".join(words)):
            return None
        _compare(command.shown, printed)
        return printed

    def _run_python(self, block):
        """Run one statement at a time, to compare `expression  # literal`."""
        code, self.names["MODEL"] = self._adapt(block.text)
        self.has_called_a_model |= bool(CALLS_A_MODEL.search(code))
        lines = code.encode().splitlines()  # columns count bytes
        with redirect_stdout(io.StringIO()) as printed:
            for statement in ast.parse(code).body:
                if not isinstance(statement, ast.Expr):
                    exec(compile(ast.Module([statement], []), block.place, "exec"), self.names)
                    continue
                value = eval(ast.unparse(statement), self.names)
                comment = lines[statement.end_lineno - 1][statement.end_col_offset :].decode()
                for literal in [] if self.has_called_a_model else _literals(comment):
                    assert value == literal, f"{ast.unparse(statement)} gives {value!r}"
        if not self.has_called_a_model:
            _compare(block.shown, printed.getvalue())


def _run_ours(words):
    """Run `sqa` or `rcd` in this process, where torch and the models are already loaded."""
    words, target = (words[:-2], words[-1]) if words[-2:-1] == [">"] else (words, None)
    for pattern, flags in SHORTENED.items():
        words += flags.split() if re.match(pattern, " ".join(words)) else []
    with (
        patch.object(sys, "argv", words),
        redirect_stdout(io.StringIO()) as printed,
        pytest.raises(SystemExit) as stop,
    ):
        import_module(parsers.APPS[words[0]]).main()
    allowed = (0, 1) if words[1] in MAY_FIND_FAULT else (0,)
    assert stop.value.code in allowed, f"exit status {stop.value.code}: {' '.join(words)}"
    if target:
        Path(target).write_text(printed.getvalue(), "utf-8")
    return printed.getvalue()


def _literals(comment):
    try:
        return [ast.literal_eval(comment.strip().removeprefix("#").strip())]
    except (SyntaxError, ValueError):
        return []


def _compare(shown, printed):
    assert shows(shown, printed), f"the page shows\n{shown}\nbut this is printed\n{printed}"
