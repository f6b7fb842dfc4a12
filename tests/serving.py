"""Settings for small vLLM engines, and a real `vllm serve` on loopback for a `with` block."""

import os
import signal
import socket
import subprocess
import sys
import sysconfig
import time
import urllib.request
from contextlib import contextmanager, suppress

# An engine stays on loopback, is not pinned to a core, and leaves memory for other engines.
ENGINE_ENVIRONMENT = {
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_NO_USAGE_STATS": "1",
    "GLOO_SOCKET_IFNAME": "lo",
    # Even with enforce_eager, vLLM's sampler would compile C++ for its first request.
    "TORCHDYNAMO_DISABLE": "1",
}
ENGINE_OPTIONS = {
    "dtype": "float32",
    "max_model_len": 2048,
    "kv_cache_memory_bytes": 1 << 30,
    "gpu_memory_utilization": 0.15,
}
ONE_PROCESS = {"VLLM_ENABLE_V1_MULTIPROCESSING": "0"}  # it starts in a third of the time
# For scripts: this environment's commands come first, even if it has not been activated.
PATH = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
_SERVE = [sys.executable, "-m", "vllm.entrypoints.cli.main", "serve"]


def server_process(model, arguments, environment, log):
    """Return a context manager that yields the base URL and the process."""
    return _server([*_SERVE, str(model), "--host=127.0.0.1"], arguments, environment, log)


def headless_node(model, arguments, environment, log):
    """Run engines or workers with no front end, as on a second machine. Yield the process."""
    return _process([*_SERVE, str(model), "--headless"], environment, log, arguments)


def free_port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def serve_by_script(script, model, log):
    """`script` passes its arguments on to `vllm serve`. It runs in the log's folder."""
    variables = {"MODEL": model, "PATH": PATH}
    with _server(["bash", script], [], variables, log, log.parent) as (url, _):
        yield url


@contextmanager
def _server(command, arguments, environment, log, folder=None):
    port = free_port()
    with _process([*command, f"--port={port}"], environment, log, arguments, folder) as server:
        _wait(server, f"http://127.0.0.1:{port}/health", log)
        yield f"http://127.0.0.1:{port}/v1", server


@contextmanager
def _process(command, environment, log, arguments=(), folder=None):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in ENGINE_OPTIONS.items()]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*command, "--enforce-eager", *options, *arguments],
            cwd=folder,
            env=os.environ | ENGINE_ENVIRONMENT | environment,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    try:
        yield process
    finally:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(20)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def read_metrics(url):
    """Return a function that adds up a metric's samples with the given labels."""
    with urllib.request.urlopen(f"{url.removesuffix('/v1')}/metrics", timeout=60) as reply:
        return metric_totals(reply.read().decode())


def metric_totals(text):
    from prometheus_client.parser import text_string_to_metric_families

    samples = [each for family in text_string_to_metric_families(text) for each in family.samples]

    def total(name, **labels):
        found = [s.value for s in samples if s.name == name and labels.items() <= s.labels.items()]
        assert found, f"there is no metric {name} with {labels}"
        return sum(found)

    return total


def _wait(server, url, log):
    deadline = time.monotonic() + 600
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(url, timeout=5):
            return
        time.sleep(0.5)
    raise RuntimeError(f"vllm serve did not start:\n{log.read_text()[-6000:]}")
