"""Slowing down when a server asks for it."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from sqa_prompts.endpoints.http.fault import Fault


class Throttle:
    """A rate limit pauses every call and halves the number in flight; each success adds one."""

    def __init__(self, ceiling: int) -> None:
        self._ceiling = self._limit = ceiling
        self._in_flight = 0
        self._resume_at = self._halved_at = 0.0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        await self._wait_for_room()
        self._in_flight += 1
        began = time.monotonic()
        try:
            yield
            self._limit = min(self._limit + 1, self._ceiling)
        except Fault as fault:
            if fault.kind == "rate_limit":
                self._resume_at = max(self._resume_at, time.monotonic() + fault.wait)
                if began > self._halved_at:  # calls sent together are refused together
                    self._limit, self._halved_at = max(self._limit // 2, 1), time.monotonic()
            raise
        finally:
            self._in_flight -= 1
            self._freed.set()

    async def _wait_for_room(self) -> None:
        while True:
            if (pause := self._resume_at - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            elif self._in_flight >= self._limit:
                self._freed.clear()
                await self._freed.wait()
            else:
                return
