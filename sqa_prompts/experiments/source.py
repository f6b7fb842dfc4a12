"""An endpoint behind the journal: only what the journal lacks is sent."""

import hashlib
import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from rcd_io.errors import InputError
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request
from sqa_prompts.experiments.journal import Journal

Tag = TypeVar("Tag")
Identity = dict[str, Any]
ServedBy = tuple[tuple[str, str], ...]  # the items of a reply's `served_by`

_CANONICAL = json.JSONEncoder(sort_keys=True, default=vars)


def digest(value: Any) -> str:
    return hashlib.sha256(_CANONICAL.encode(value).encode()).hexdigest()[:32]


def spec_digest(spec: EndpointSpec) -> str:
    """Stands for the settings that choose a model, without showing an address's secrets."""
    return digest([spec.model, spec.base_url, spec.engine, spec.engine_args])


class Source:
    """Without an `endpoint` it is offline, and every call must be in the journal already."""

    def __init__(self, identity: Identity, endpoint: Endpoint | None) -> None:
        self.identity = identity
        self.endpoint = endpoint
        self._serving: set[ServedBy] = set()  # what this process's replies say of the model

    @classmethod
    def online(cls, spec: EndpointSpec, endpoint: Endpoint, stores: Iterable[str] = ()) -> "Source":
        identity = {
            "model": endpoint.model,
            "spec": spec_digest(spec),
            "endpoint": endpoint.identity,
            "stores": {store: endpoint.store_identity(store) for store in stores},
        }
        return cls(identity, endpoint)

    def key(self, request: Request, repeat: int) -> str:
        # Unset settings are left out, so that a release with a new one keeps old calls.
        settings = {name: value for name, value in vars(request).items() if value is not None}
        if request.store is not None:
            settings["store"] = self.identity["stores"][request.store]
        return digest([self.identity["endpoint"], settings, repeat])

    def settle(
        self,
        calls: Iterable[tuple[Tag, Request, int]],
        journal: Journal,
        receive: Callable[[Tag, str, Reply], None],
    ) -> None:
        """Pass each (tag, request, repeat)'s key and reply to `receive`, once it is on disk.

        A saved reply that names its model waits until the missing calls are made. If the new
        replies name another model or fingerprint, it is asked for again.
        """
        waiting: list[_Call[Tag]] = []
        replaced: Counter[ServedBy] = Counter()

        def lacking() -> Iterator[_Call[Tag]]:
            for tag, request, repeat in calls:
                call = _Call(tag, self.key(request, repeat), request)
                if journal.is_settled(call.key) or (self.endpoint is None and call.key in journal):
                    reply = journal[call.key]
                    if self.endpoint is None or self._is_current(reply):
                        receive(tag, call.key, reply)
                    else:
                        waiting.append(call)
                else:
                    yield call

        def outdated() -> Iterator[_Call[Tag]]:
            # A provider may serve one model under several fingerprints at once. Each new reply
            # adds to those known, so that only a few of its saved replies are asked for again.
            for call in waiting:
                if self._is_current(reply := journal[call.key]):
                    receive(call.tag, call.key, reply)
                else:
                    replaced[_served_by(reply)] += 1
                    yield call

        if self.endpoint is None:
            if absent := sum(1 for _ in lacking()):
                raise InputError(f"{absent:,} calls are not in the journal; run without --offline")
            return
        self._send(lacking(), journal, receive)
        if not waiting:
            return
        if not self._serving:
            saved = journal.in_order(call.key for call in waiting)
            self._serving = _latest([_served_by(reply) for reply in saved])
        self._send(outdated(), journal, receive)
        if gone := replaced.keys() - self._serving:
            logging.warning(
                "the model behind %s has changed from %s to %s, so %d saved calls were made again",
                *(self.endpoint.model, _names(gone), _names(self._serving), replaced.total()),
            )

    def _is_current(self, reply: Reply) -> bool:
        """Whether nothing that the reply says of its model differs from a new reply."""
        return not reply.served_by or any(
            all(reply.served_by.get(name, value) == value for name, value in serving)
            for serving in self._serving
        )

    def _send(
        self,
        calls: Iterable["_Call[Tag]"],
        journal: Journal,
        receive: Callable[[Tag, str, Reply], None],
    ) -> None:
        assert self.endpoint is not None
        in_flight: dict[str, list[Tag]] = {}

        def distinct() -> Iterator[tuple[str, Request]]:
            for call in calls:
                in_flight.setdefault(call.key, []).append(call.tag)
                if len(in_flight[call.key]) == 1:
                    yield call.key, call.request

        for key, whole in self.endpoint.stream(distinct()):
            journal.append(key, reply := _without_rules(whole))
            if reply.served_by:
                self._serving.add(_served_by(reply))
            for tag in in_flight.pop(key):
                receive(tag, key, reply)


@dataclass(slots=True)
class _Call(Generic[Tag]):
    tag: Tag
    key: str
    request: Request


def _served_by(reply: Reply) -> ServedBy:
    return tuple(reply.served_by.items())


def _latest(history: list[ServedBy]) -> set[ServedBy]:
    """The last entry, and those that have alternated with it. Earlier ones were replaced."""
    start = len(history) - 1
    while (first := min(map(history.index, set(history[start:])))) < start:
        start = first
    return set(history[start:])


def _names(models: Iterable[ServedBy]) -> str:
    return ", ".join(sorted(" ".join(value for _, value in model) for model in models))


def _without_rules(reply: Reply) -> Reply:
    """A guard's rules are many times as long as the reply, so only their digest is kept."""
    xargs = reply.sent.get("vllm_xargs", {})
    if "rcd_guard" not in xargs:
        return reply
    xargs = {**xargs, "rcd_guard": digest(xargs["rcd_guard"])}
    return replace(reply, sent={**reply.sent, "vllm_xargs": xargs})
