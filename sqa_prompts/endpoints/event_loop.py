"""Run coroutines from ordinary threads, also from one that has an event loop already (Jupyter).

The loop has no thread of its own: a caller runs it while it waits. With a separate thread, the GIL
would change hands at every system call, which costs up to a fifth of the calls a second.
"""

import asyncio
from collections import deque
from collections.abc import Coroutine, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import islice
from threading import Lock, get_ident
from typing import Any, TypeVar

Tag = TypeVar("Tag")
Result = TypeVar("Result")


class SharedLoop:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._running = Lock()  # one of the waiting threads runs the loop for all
        self._closing_thread: int | None = None

    @property
    def closed(self) -> bool:
        return self._loop.is_closed()

    def run(self, job: Coroutine[Any, Any, Result]) -> Result:
        [(_, result)] = self.as_finished([(None, job)], 1)
        return result

    def as_finished(
        self, jobs: Iterable[tuple[Tag, Coroutine[Any, Any, Result]]], width: int
    ) -> Iterator[tuple[Tag, Result]]:
        """Run `width` jobs at once. The next starts only when an earlier result has been taken."""
        jobs = iter(jobs)
        tags: dict[Future[Result], Tag] = {}
        finished: deque[Future[Result]] = deque()

        def finish(future: Future[Result]) -> None:
            finished.append(future)
            self._loop.stop()

        try:
            while True:
                for tag, job in islice(jobs, width - len(tags)):
                    if self._closing_thread not in (None, get_ident()):
                        job.close()
                        raise CancelledError
                    future = asyncio.run_coroutine_threadsafe(job, self._loop)
                    tags[future] = tag
                    future.add_done_callback(finish)
                if not tags:
                    return
                while not finished:
                    if self._running.acquire(timeout=0.005):
                        try:
                            if not finished:
                                self._run_until_a_job_ends()
                        finally:
                            self._running.release()
                future = finished.popleft()
                yield tags.pop(future), future.result()
        except Exception:
            # Yield the finished results before the error, since they have been paid for.
            for future, tag in tags.items():
                if not future.cancel() and future.exception() is None:
                    yield tag, future.result()
            raise
        finally:
            for future in tags if not self.closed else ():
                future.cancel()

    def close(self, last: Coroutine[Any, Any, None]) -> None:
        """Cancel the jobs of all threads, run `last`, and close the loop."""
        self._closing_thread = get_ident()
        self.run(_cancel_other_tasks())
        self.run(last)
        self.run(self._loop.shutdown_asyncgens())
        with self._running:
            self._loop.close()

    def _run_until_a_job_ends(self) -> None:
        if not _has_running_loop():
            self._loop.run_forever()
            return
        with ThreadPoolExecutor(1, "sqa-http") as thread:  # one thread cannot run two loops
            running = thread.submit(self._loop.run_forever)
            try:
                running.result()
            except KeyboardInterrupt:
                self._loop.call_soon_threadsafe(self._loop.stop)
                raise


def _has_running_loop() -> bool:
    with suppress(RuntimeError):
        return asyncio.get_running_loop() is not None
    return False


async def _cancel_other_tasks() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
