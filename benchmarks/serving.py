"""A real vLLM server on loopback, set up for a small CPU, and the gateway."""

import os
import subprocess
import sys
import threading
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

PORT = 8313  # fixed, because the address is part of a saved call's key
# Use every core, and do not spin on one that another program needs.
ENVIRONMENT = {
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
    "OMP_WAIT_POLICY": "passive",
    "VLLM_HOST_IP": "127.0.0.1",
    "VLLM_NO_USAGE_STATS": "1",
    "GLOO_SOCKET_IFNAME": "lo",
}


@contextmanager
def vllm(
    model: str, log: Path, arguments: Sequence[str] = (), environment: Mapping[str, str] = {}
) -> Iterator[str]:
    """Start the server, and yield its base URL once it answers."""
    command = [sys.executable, "-m", "vllm.entrypoints.openai.api_server", f"--model={model}"]
    command += ["--host=127.0.0.1", f"--port={PORT}", "--dtype=float32", "--enforce-eager"]
    command += [f"--kv-cache-memory-bytes={6 << 30}", "--max-model-len=2048"]
    command += ["--gpu-memory-utilization=0.2"]  # only a check of free memory, given the line above
    command += ["--block-size=32"]  # the CPU's default of 128 leaves little for the prefix cache
    variables = {**ENVIRONMENT, **os.environ, **environment}
    with (
        log.open("w") as file,
        subprocess.Popen([*command, *arguments], stdout=file, stderr=file, env=variables) as server,
    ):
        try:
            while server.poll() is None:
                with suppress(OSError), urllib.request.urlopen(f"http://127.0.0.1:{PORT}/health"):
                    break
                time.sleep(1)
            else:
                sys.exit(f"vLLM did not start; see {log}")
            yield f"http://127.0.0.1:{PORT}/v1"
        finally:
            server.terminate()


@contextmanager
def gateway(base_url: str, *arguments: str) -> Iterator[tuple[str, int]]:
    """Start `sqa gateway`, and yield its base URL and its process id once it answers."""
    command = [sys.executable, "-c", "from sqa_prompts.cli import main; main()", "gateway"]
    command += [f"--base-url={base_url}", "--port=0", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = server.stderr.readline().split()[-1]
            threading.Thread(
                target=sys.stderr.writelines, args=[server.stderr], daemon=True
            ).start()
            urllib.request.urlopen(f"{url.removesuffix('/v1')}/health").close()
            yield url, server.pid
        finally:
            server.terminate()
