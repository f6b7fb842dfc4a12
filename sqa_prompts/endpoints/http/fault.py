"""What a server's error means. The words matter more than the status, which servers vary."""

import json
import math
import re
import time
from collections.abc import Iterable, Mapping
from email.utils import parsedate_to_datetime
from functools import cache
from pathlib import Path
from typing import Any, Literal

from rcd_io.text import read_yaml

Kind = Literal[
    "quota",
    "filtered",
    "too_long",
    "rate_limit",
    "passing",
    "timeout",
    "unreachable",
    "denied",
    "refused",
]
_MAX_MESSAGE = 100_000  # the plugin's probe lists every store in one


class Fault(Exception):
    def __init__(
        self, kind: Kind, message: str, *, status: int = 0, param: str = "", wait: float = 0
    ) -> None:
        super().__init__(f"HTTP {status}: {message[:400]}" if status else message)
        self.kind, self.message, self.status = kind, message, status
        self.param, self.wait = param, wait

    def unsupported(self, fields: Iterable[str]) -> str | None:
        """Which of the `fields` sent the server says that it does not take."""
        complaint = _wording("unsupported").search(self.message)
        if not complaint or self.kind not in ("refused", "denied"):
            return None
        if self.param in fields:
            return self.param
        # The nearest, since a message may go on to recommend or echo other fields.
        mentions = [
            (abs(found.start() - complaint.start()), name)
            for name in fields
            for found in re.finditer(rf"\b{name}\b", self.message, re.IGNORECASE)
        ]
        return min(mentions)[1] if mentions else None


def read_fault(status: int, text: str, headers: Mapping[str, str]) -> Fault:
    error = _error_object(text)
    message = error.get("message") or error.get("detail") or text or "no reason given"
    message = " ".join(str(message)[:_MAX_MESSAGE].split())
    said = f"{error.get('code')} {error.get('type')} {message}"
    param = str(error.get("param") or "")
    return Fault(_kind(status, said), message, status=status, param=param, wait=_wait(headers))


def _kind(status: int, said: str) -> Kind:
    for kind in ("quota", "filtered", "rate_limit", "too_long"):
        if _wording(kind).search(said):
            return kind
    if status in (408, 409) or (status >= 500 and status != 501):
        return "passing"
    if status in (401, 403, 404, 405, 501) or status < 400:
        return "denied"
    by_status: dict[int, Kind] = {402: "quota", 413: "too_long", 429: "rate_limit"}
    return by_status.get(status, "refused")


def _error_object(text: str) -> dict[str, Any]:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return {}
    error = body.get("error", body) if isinstance(body, dict) else {}
    return error if isinstance(error, dict) else {"message": error}


def _wait(headers: Mapping[str, str]) -> float:
    """Seconds, from Azure's milliseconds or either form of Retry-After."""
    after = headers.get("retry-after", "")
    for read in (
        lambda: float(headers.get("retry-after-ms", "")) / 1000,
        lambda: float(after),
        lambda: parsedate_to_datetime(after).timestamp() - time.time(),
    ):
        try:
            seconds = read()
        except ValueError:
            continue
        if math.isfinite(seconds):
            return max(seconds, 0)
    return 0


@cache
def _wording(kind: str) -> re.Pattern[str]:
    patterns = read_yaml(Path(__file__).with_name("errors.yaml"))[kind]
    return re.compile("|".join(patterns), re.IGNORECASE)
