"""An event loop on a thread of its own, so that callers need none and may have one (Jupyter)."""

import asyncio
from collections.abc import Coroutine, Iterable, Iterator
from concurrent.futures import Future
from itertools import islice
from queue import SimpleQueue
from threading import Thread
from typing import Any, TypeVar

Tag = TypeVar("Tag")
Result = TypeVar("Result")

_MOST_AT_A_TIME = 8


class Background:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = Thread(target=self._loop.run_forever, name="sqa-http", daemon=True)
        self._thread.start()

    @property
    def closed(self) -> bool:
        return self._loop.is_closed()

    def run(self, job: Coroutine[Any, Any, Result]) -> Result:
        return asyncio.run_coroutine_threadsafe(job, self._loop).result()

    def as_finished(
        self, jobs: Iterable[tuple[Tag, Coroutine[Any, Any, Result]]], width: int
    ) -> Iterator[tuple[Tag, Result]]:
        """Run `width` jobs at once. A job starts only when an earlier result has been taken."""
        jobs = iter(jobs)
        tags: dict[Future[Result], Tag] = {}
        finished: SimpleQueue[Future[Result]] = SimpleQueue()
        try:
            while True:
                for tag, job in islice(jobs, width - len(tags)):
                    future = asyncio.run_coroutine_threadsafe(job, self._loop)
                    tags[future] = tag
                    future.add_done_callback(finished.put)
                if not tags:
                    return
                # A few at a time where they wait, since each change of thread is costly.
                for _ in range(min(finished.qsize(), _MOST_AT_A_TIME) or 1):
                    future = finished.get()
                    yield tags.pop(future), future.result()
        except Exception:
            # What has been paid for is handed over before the error.
            for future, tag in tags.items():
                if not future.cancel() and future.exception() is None:
                    yield tag, future.result()
            raise
        finally:
            for future in tags if not self.closed else ():
                future.cancel()

    def close(self, last: Coroutine[Any, Any, None]) -> None:
        self.run(_cancel_others())
        self.run(last)
        self.run(self._loop.shutdown_asyncgens())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _cancel_others() -> None:
    tasks = asyncio.all_tasks() - {asyncio.current_task()}
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
