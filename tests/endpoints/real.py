"""Real engines for one small model."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from urllib.request import urlopen

import pytest

QUESTION = "Where should a cracked helmet be put?"
PASSAGE = "A cracked helmet shall be put in the red bin."
CONTEXT = 512


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on PATH")


@contextmanager
def llama_cpp(model_file, *options):
    port = _free_port()
    command = [program("llama-server"), "-m", model_file, "--host", "127.0.0.1", "--port", port]
    command += ["-c", 2 * CONTEXT, "-np", 2, "-t", 1, *options]
    with _serving(command, port, "/health") as url:
        yield url


@contextmanager
def ollama(model_file, folder):
    port, executable = _free_port(), program("ollama")
    env = os.environ | {
        "HOME": str(folder),
        "OLLAMA_HOST": f"127.0.0.1:{port}",
        "OLLAMA_MODELS": str(folder / "models"),
        "OLLAMA_NO_CLOUD": "1",
    }
    recipe = folder / "Modelfile"
    recipe.write_text(f"FROM {model_file}\nPARAMETER num_ctx {CONTEXT}\nPARAMETER num_thread 1\n")
    with _serving([executable, "serve"], port, "/", env) as url:
        create = [executable, "create", "small", "-f", recipe]
        subprocess.run(create, env=env, check=True, capture_output=True)
        yield url


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _serving(command, port, health, env=None):
    origin, deadline = f"http://127.0.0.1:{port}", time.monotonic() + 120
    with subprocess.Popen(list(map(str, command)), env=env) as process:
        try:
            while not _answers(origin + health):
                assert process.poll() is None and time.monotonic() < deadline, "it did not start"
                time.sleep(0.2)
            yield origin
        finally:
            process.terminate()


def _answers(url):
    try:
        urlopen(url, timeout=5).close()
    except OSError:
        return False
    return True
