"""From a worker to the server's /metrics, by Prometheus' files for several processes.

vLLM reads such files when it runs several API servers. With one, it reads only its own process's
metrics, so that process makes a folder for ours.
"""

import os
import secrets
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from prometheus_client import REGISTRY
from prometheus_client.mmap_dict import MmapedDict, mmap_key
from prometheus_client.multiprocess import MultiProcessCollector

_THEIRS, _OURS = "PROMETHEUS_MULTIPROC_DIR", "_RCD_METRICS_DIR"
_COUNTERS = {
    "rcd_steps": "Rows of logits for which a store was searched.",
    "rcd_shaped_steps": "Rows of logits that had a neighbour in the store, and were changed.",
}


def collect_from_workers() -> None:
    """In the API process, before the workers start."""
    if _THEIRS not in os.environ:
        os.environ[_OURS] = _collected_folder().name


@cache
def _collected_folder() -> TemporaryDirectory[str]:
    folder = TemporaryDirectory(prefix="rcd-metrics-")  # removed at exit
    MultiProcessCollector(REGISTRY, folder.name)
    return folder


class Counters:
    """One worker's. The server adds up those of all workers that have the same labels."""

    def __init__(self, folder: Path, labels: Mapping[str, str]) -> None:
        self._file = MmapedDict(str(folder / f"counter_rcd-{secrets.token_hex(8)}.db"))
        self._labels = labels

    def write(self, totals: Mapping[str, tuple[int, int]]) -> None:
        for store, counts in totals.items():
            labels = {**self._labels, "store": store}
            for (name, meaning), count in zip(_COUNTERS.items(), counts, strict=True):
                key = mmap_key(name, f"{name}_total", [*labels], [*labels.values()], meaning)
                self._file.write_value(key, count, 0)


def open_counters(labels: Mapping[str, str]) -> Counters | None:
    """None where no server would read them, as on another machine than the server's."""
    folder = os.environ.get(_THEIRS) or os.environ.get(_OURS)
    return Counters(Path(folder), labels) if folder and os.access(folder, os.W_OK) else None
