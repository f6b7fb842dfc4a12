"""Run the word rules in other processes, so that they never hold up a stream.

Threads would share the interpreter's lock with the event loop. The standard process pool would
import the server's main module again, which for vLLM means torch, and cannot stop a single job.
"""

import asyncio
import json
import logging
import os
import sys
from asyncio.subprocess import PIPE, Process
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

SECONDS = 10  # to wait for a free process, and again for its job
_START_SECONDS = 120
_LONGEST_LINE = 1 << 24  # bytes

log = logging.getLogger(__name__)


class JobFailed(Exception):
    """The message says why, and holds none of the request's text."""


class Pool:
    """Processes that run jobs.py. Each exits when its input closes, so none outlives the server."""

    def __init__(self, size: int | None = None, words: Sequence[str | os.PathLike[str]] = ()):
        self._size = size or min(4, os.cpu_count() or 1)
        self._words = [os.fspath(each) for each in words]
        # The process that was used last goes first, because its caches hold the recent passages.
        self._idle: asyncio.LifoQueue[Process | None] = asyncio.LifoQueue()
        self._running: set[asyncio.Task[Any]] = set()

    async def start(self) -> None:
        for process in await asyncio.gather(*(self._spawn() for _ in range(self._size))):
            self._idle.put_nowait(process)

    async def close(self) -> None:
        await asyncio.gather(*self._running, return_exceptions=True)
        while not self._idle.empty():
            await _stop(self._idle.get_nowait())

    async def run(self, job: str, **arguments: Any) -> Any:
        """Return the result of a function of jobs.py, or raise JobFailed."""
        try:
            async with asyncio.timeout(SECONDS):
                process = await self._idle.get()
        except TimeoutError:
            raise JobFailed("the gateway is overloaded") from None
        # The job goes on if the client leaves; otherwise the next job would read its result.
        task = asyncio.create_task(self._exchange(process, [job, arguments]))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        result, error = await asyncio.shield(task)
        if error:
            log.warning("a request could not be guarded: %s", error)
            raise JobFailed(error)
        return result

    async def _exchange(self, process: Process | None, job: Any) -> tuple[Any, str | None]:
        try:
            if process is None or process.returncode is not None:
                process = await self._spawn()
            assert process.stdin and process.stdout
            async with asyncio.timeout(SECONDS):
                process.stdin.write(json.dumps(job).encode() + b"\n")
                result, error = json.loads(await process.stdout.readline())
            return result, error
        except (OSError, ValueError, RuntimeError) as error:
            await _stop(process)
            process = None
            is_slow = isinstance(error, TimeoutError)
            return None, f"reading the rules {'took too long' if is_slow else 'failed'}"
        finally:
            self._idle.put_nowait(process)

    async def _spawn(self) -> Process:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "sqa_prompts.gateway.jobs", *self._words),
            stdin=PIPE,
            stdout=PIPE,
            limit=_LONGEST_LINE,
            start_new_session=True,  # Ctrl-C is for the server, which first finishes its requests
        )
        assert process.stdout
        async with asyncio.timeout(_START_SECONDS):
            if not await process.stdout.readline():
                raise OSError("the process that reads the rules did not start")
        return process


async def _stop(process: Process | None) -> None:
    if process:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
