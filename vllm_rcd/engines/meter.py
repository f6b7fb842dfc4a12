"""How often each store fires. A thread of its own reads the counts, so that no step waits."""

import logging
import threading
import time
import weakref

import torch

from vllm_rcd.engines.metrics import Counters
from vllm_rcd.params import Params
from vllm_rcd.shaping.shaper import Library, Shaper

logger = logging.getLogger(__name__)

_READ_SECONDS = 1.0
_COPY_SECONDS = 0.02  # a copy that takes longer is seen at the next reading


class MeteredShaper(Shaper):
    def __init__(self, library: Library, slots: int, meter: "Meter") -> None:
        super().__init__(library, slots)
        self.meter = meter
        weakref.finalize(self, meter.stop)  # also at exit

    def admit(self, slot: int, params: Params | None) -> None:
        super().admit(slot, params)
        if params and params.store:
            self.meter.start()


class Meter:
    def __init__(self, library: Library, counters: Counters | None, log_seconds: float) -> None:
        self._totals, self._names = library.totals, list(library.stores)
        self._counters, self._log_seconds = counters, log_seconds
        self._stream = None if library.device.type == "cpu" else torch.Stream(library.device)
        pinned = self._stream is not None
        self._host = torch.zeros(len(self._names), 2, dtype=torch.int64, pin_memory=pinned)
        self._logged = self._read()  # which also loads the copy's kernel, and publishes zeros
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rcd-meter", daemon=True)

    def start(self) -> None:
        """With the first request, since until then vLLM may be capturing CUDA graphs."""
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(5)

    def _run(self) -> None:
        due, last = time.monotonic() + self._log_seconds, False
        while not last:
            last = self._stopping.wait(_READ_SECONDS)
            totals = self._read()
            if last or time.monotonic() >= due:
                self._log(totals)
                due = time.monotonic() + self._log_seconds

    @torch.inference_mode()
    def _read(self) -> dict[str, tuple[int, int]]:
        if self._stream is None:
            self._host.copy_(self._totals())
        else:
            with self._stream:
                self._host.copy_(self._totals(), non_blocking=True)
            time.sleep(_COPY_SECONDS)  # waiting for the stream would count as a sync
        totals = dict(zip(self._names, map(tuple, self._host.tolist()), strict=True))
        if self._counters:
            self._counters.write(totals)
        return totals

    def _log(self, totals: dict[str, tuple[int, int]]) -> None:
        for name, (steps, shaped) in totals.items():
            new_steps, new_shaped = steps - self._logged[name][0], shaped - self._logged[name][1]
            if new_steps:
                lately = f"{new_shaped:,} of {new_steps:,} steps ({new_shaped / new_steps:.1%})"
                in_all = f"{shaped:,} of {steps:,}"
                logger.info("RCD store %s shaped %s; %s since the start", name, lately, in_all)
        self._logged = totals
