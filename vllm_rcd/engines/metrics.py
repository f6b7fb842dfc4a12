"""Report how often each store is searched and has a neighbour, in the log and on `/metrics`.

A step adds to counts on the device. In each worker, a thread copies them to the host, so that no
step waits, and writes them to one of Prometheus' multi-process files. The API process reads those.
"""

import logging
import os
import secrets
import threading
import time
import weakref
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
from prometheus_client import REGISTRY
from prometheus_client.mmap_dict import MmapedDict, mmap_key
from prometheus_client.multiprocess import MultiProcessCollector

from vllm_rcd.params import Params
from vllm_rcd.shaping import Library, Shaper

logger = logging.getLogger(__name__)

# vLLM sets and reads the first folder when it runs several API servers. With one, it reads only
# that process's own metrics, so `collect_from_workers` makes the second.
_VLLM_FOLDER, _OWN_FOLDER = "PROMETHEUS_MULTIPROC_DIR", "_RCD_METRICS_DIR"
_COUNTERS = {
    "rcd_steps": "Rows of logits for which a store was searched.",
    "rcd_shaped_steps": "Rows of logits that had a neighbour in the store, and were changed.",
}
_READ_SECONDS = 1.0
_COPY_SECONDS = 0.02  # a copy that takes longer shows in the next reading

Totals = dict[str, tuple[int, int]]  # by store: rows searched, and rows with a neighbour


def collect_from_workers() -> None:
    """Add the workers' counts to `/metrics`. Call it in the API process, before they start."""
    if _VLLM_FOLDER not in os.environ:
        os.environ[_OWN_FOLDER] = _collected_folder().name


@cache
def _collected_folder() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="rcd-metrics-")  # removed at exit
    MultiProcessCollector(REGISTRY, folder.name)
    return folder


class Meter:
    """The thread that publishes one worker's counts. The server adds up those with equal labels."""

    def __init__(self, library: Library, labels: Mapping[str, str], log_seconds: float) -> None:
        self._library, self._labels, self._log_seconds = library, labels, log_seconds
        self._file = None
        folder = os.environ.get(_VLLM_FOLDER) or os.environ.get(_OWN_FOLDER)
        if folder and os.access(folder, os.W_OK):  # not so on another machine than the server's
            self._file = MmapedDict(str(Path(folder) / f"counter_rcd-{secrets.token_hex(8)}.db"))
        self._stream = None if library.device.type == "cpu" else torch.Stream(library.device)
        pinned = self._stream is not None
        self._host = torch.zeros(len(library.stores), 2, dtype=torch.int64, pin_memory=pinned)
        self._logged = self._publish()  # publishes zeros, and loads the kernel for the copy
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="rcd-meter", daemon=True)

    def start(self) -> None:
        if self._thread.ident is None:
            self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive() and self._thread is not threading.current_thread():
            self._thread.join(5)

    def _run(self) -> None:
        due, is_last = time.monotonic() + self._log_seconds, False
        while not is_last:
            is_last = self._stopping.wait(_READ_SECONDS)
            totals = self._publish()
            if is_last or time.monotonic() >= due:
                self._log(totals)
                due = time.monotonic() + self._log_seconds

    @torch.inference_mode()
    def _publish(self) -> Totals:
        """Copy the counts from the device, write them to the file, and return them."""
        if self._stream is None:
            self._host.copy_(self._library.totals())
        else:
            with self._stream:
                self._host.copy_(self._library.totals(), non_blocking=True)
            time.sleep(_COPY_SECONDS)  # waiting for the stream would count as a sync
        totals = dict(zip(self._library.stores, map(tuple, self._host.tolist()), strict=True))
        if self._file:
            for store, counts in totals.items():
                labels = {**self._labels, "store": store}
                for (name, meaning), count in zip(_COUNTERS.items(), counts, strict=True):
                    key = mmap_key(name, f"{name}_total", [*labels], [*labels.values()], meaning)
                    self._file.write_value(key, count, 0)
        return totals

    def _log(self, totals: Totals) -> None:
        for name, (steps, shaped) in totals.items():
            new_steps, new_shaped = steps - self._logged[name][0], shaped - self._logged[name][1]
            if new_steps:
                recent = f"{new_shaped:,} of {new_steps:,} steps ({new_shaped / new_steps:.1%})"
                total = f"{shaped:,} of {steps:,}"
                logger.info("RCD store %s shaped %s; %s since the start", name, recent, total)
        self._logged = totals


class MeteredShaper(Shaper):
    """A shaper whose meter runs from the first request with a store until the shaper is deleted."""

    def __init__(self, library: Library, slots: int, meter: Meter) -> None:
        super().__init__(library, slots)
        self.meter = meter
        weakref.finalize(self, meter.stop)  # also runs at exit

    def admit(self, slot: int, params: Params | None) -> None:
        super().admit(slot, params)
        if params and params.store:
            self.meter.start()  # not earlier, when vLLM may be capturing CUDA graphs
