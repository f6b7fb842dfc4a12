import asyncio
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from sqa_prompts.endpoints import EndpointSpec, Request, open_endpoint
from tests.experiments.stage import completion, leaning, number_of, prompt_of


def test_ctrl_c_keeps_what_has_finished_and_prints_no_traceback(stage, experiment_file, run, out):
    waiting, release = threading.Semaphore(0), threading.Event()

    def hang_from_row_five(body):
        if number_of(body) >= 5:
            waiting.release()
            release.wait(60)
        return leaning(body)

    stage.script = hang_from_row_five
    # A shell's background job, such as a CI step, starts with the signal ignored.
    start = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
    command = [sys.executable, "-c", start + "from sqa_prompts.cli import main; main()", "run"]
    command += [experiment_file(), "--out", out]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert all(waiting.acquire(timeout=120) for _ in range(4))
            process.send_signal(signal.SIGINT)
            message = process.communicate(timeout=50)[1]
        finally:
            release.set()
            process.kill()
    assert process.returncode == 130 and "Traceback" not in message
    stage.bodies = []
    run()
    assert sorted(map(number_of, stage.bodies)) == list(range(5, 12))


def test_a_run_inside_an_event_loop_as_in_jupyter(run):
    async def cell():
        return run()

    assert [result.status for result in asyncio.run(cell()).results] == ["ok"] * 12


def test_threads_share_an_endpoint(stage):
    together = threading.Barrier(4, timeout=30)
    stage.script = lambda body: (together.wait(), completion(prompt_of(body)))[1]
    requests = [Request([{"role": "user", "content": f"word{n}"}]) for n in range(12)]
    with open_endpoint(EndpointSpec(base_url=stage.url)) as endpoint, ThreadPoolExecutor(4) as pool:
        texts = [reply.text for reply in pool.map(endpoint.complete, requests)]
    assert texts == [f"word{n}" for n in range(12)]
