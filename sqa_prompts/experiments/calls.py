"""The journal of `sqa ask --questions`. It stays in the user's cache until the command is done."""

import hashlib
import json
import logging
import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, Generic, NamedTuple, Protocol, TypeVar
from weakref import WeakValueDictionary

from rcd_io.errors import InputError
from sqa_prompts.answers.asking import Complete, Recorder, as_finished
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request
from sqa_prompts.experiments.journal import JOURNAL, Journal, open_journal

# An endpoint behind the journal: only what the journal lacks is sent.

Tag = TypeVar("Tag")
Identity = dict[str, Any]
ServedBy = tuple[tuple[str, str], ...]  # the items of a reply's `served_by`

_CANONICAL = json.JSONEncoder(sort_keys=True, default=vars)


def digest(value: Any) -> str:
    return hashlib.sha256(_CANONICAL.encode(value).encode()).hexdigest()[:32]


def spec_digest(spec: EndpointSpec) -> str:
    """Stands for the settings that choose a model, without showing an address's secrets."""
    return digest([spec.model, spec.base_url, spec.engine, spec.engine_args])


class Exchange(NamedTuple):
    key: str
    request: Request
    reply: Reply


class Conversation(Protocol):
    """Work that makes its calls one after another. The same replies give the same outcome."""

    @property
    def repeat(self) -> int: ...

    def __call__(self, complete: Complete) -> Any: ...


Work = TypeVar("Work", bound=Conversation)


class NotSaved(Exception):
    """A call that is not in the journal, and must not be made."""


class Source:
    """Without an `endpoint` it is offline, and every call must be in the journal already."""

    def __init__(self, identity: Identity, endpoint: Endpoint | None) -> None:
        self.identity = identity
        self.endpoint = endpoint
        self._serving: set[ServedBy] = set()  # what this process's replies say of the model
        self._replaced: Counter[ServedBy] = Counter()  # saved replies that were asked for again
        self._lock = Lock()
        self._in_flight: WeakValueDictionary[str, Lock] = WeakValueDictionary()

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
                    self._replaced[_served_by(reply)] += 1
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
        self._warn_of_change()

    def converse(
        self,
        works: Iterable[Work],
        journal: Journal,
        receive: Callable[[Work, Any, list[Exchange]], None],
    ) -> None:
        """Run conversations concurrently, and pass each one's outcome and calls to `receive`.

        As in `settle`, one that used a saved reply of an unconfirmed model waits for the others.
        It is run again if the new replies name another model.
        """

        def run(work: Work) -> tuple[Any, list[Exchange]] | None:
            calls: list[Exchange] = []

            def complete(request: Request) -> Reply:
                calls.append(self.complete(request, work.repeat, journal))
                return calls[-1].reply

            try:
                return work(complete), calls
            except NotSaved:
                return None

        def is_current(calls: list[Exchange]) -> bool:
            return self.endpoint is None or all(self._is_current(each.reply) for each in calls)

        width = self.endpoint.concurrency if self.endpoint else 1
        waiting: list[tuple[Work, Any, list[Exchange]]] = []
        absent = 0
        for work, done in as_finished(((each, partial(run, each)) for each in works), width):
            if done is None:
                absent += 1
            elif is_current(done[1]):
                receive(work, *done)
            else:
                waiting.append((work, *done))
        if absent:
            raise InputError(
                f"{absent:,} questions need calls that are not in the journal; "
                "run without --offline"
            )
        if waiting and not self._serving:
            saved = journal.in_order({each.key for *_, calls in waiting for each in calls})
            self._serving = _latest([_served_by(reply) for reply in saved])

        def outdated() -> Iterator[Work]:
            for work, outcome, calls in waiting:
                if is_current(calls):
                    receive(work, outcome, calls)
                else:
                    yield work

        for work, done in as_finished(((each, partial(run, each)) for each in outdated()), width):
            assert done is not None
            receive(work, *done)
        self._warn_of_change()

    def complete(self, request: Request, repeat: int, journal: Journal) -> Exchange:
        """Return the saved reply, or make the call and save it. Threads may call this at once."""
        key = self.key(request, repeat)
        if self.endpoint is None:
            if key not in journal:
                raise NotSaved
            return Exchange(key, request, journal[key])
        with self._lock:
            turn = self._in_flight.setdefault(key, Lock())
        with turn:  # of equal calls, the first is made and the others find it saved
            if journal.is_settled(key):
                if not self.has_changed([_served_by(reply := journal[key])]):
                    return Exchange(key, request, reply)
                with self._lock:
                    self._replaced[_served_by(reply)] += 1
            journal.append(key, reply := _without_rules(self.endpoint.complete(request)))
            if reply.served_by:
                with self._lock:
                    self._serving = self._serving | {_served_by(reply)}  # others read the old set
            return Exchange(key, request, reply)

    def has_changed(self, saved: Iterable[ServedBy]) -> bool:
        """Whether new replies have come, and name another model than one of `saved` does."""
        return bool(self._serving) and not all(map(self._is_serving, saved))

    def _warn_of_change(self) -> None:
        replaced, self._replaced = self._replaced, Counter()
        if self.endpoint and (gone := replaced.keys() - self._serving):
            logging.warning(
                "the model behind %s has changed from %s to %s, so %d saved calls were made again",
                *(self.endpoint.model, _names(gone), _names(self._serving), replaced.total()),
            )

    def _is_current(self, reply: Reply) -> bool:
        return self._is_serving(_served_by(reply))

    def _is_serving(self, saved: ServedBy) -> bool:
        """Whether nothing that a saved reply says of its model differs from a new reply."""
        said = dict(saved)
        return not said or any(
            all(said.get(name, value) == value for name, value in serving)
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


_KEPT_SECONDS = 30 * 24 * 3600
_TRIED_AGAIN = ("failed", "too_long", "filtered")  # the user may have changed the server since


@contextmanager
def resumable(command: Any, spec: EndpointSpec, store: str | None) -> Iterator[Recorder | None]:
    """Yield a `recorder` for `ask_many`, or None if no journal can be kept.

    `command` is what tells this command from others, as JSON. The journal is deleted if the block
    ends without an error and no call has failed.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vllm-rcd" / "calls"
    folder = cache / digest([command, spec_digest(spec)])
    sources: list[Source] = []
    served: set[ServedBy] = set()
    failed: list[Reply] = []

    def recorder(endpoint: Endpoint) -> Complete:
        sources.append(source := Source.online(spec, endpoint, [store] if store else []))

        def complete(request: Request) -> Reply:
            reply = source.complete(request, 1, journal).reply
            served.add(tuple(reply.served_by.items()))
            if reply.status == "failed":
                failed.append(reply)
            return reply

        return complete

    with ExitStack() as stack:
        if (opened := _open(folder, stack)) is None:
            yield None
            return
        journal = opened
        if len(journal):
            logging.warning("resuming with the replies that are saved in %s", folder)
        try:
            yield recorder
        except InputError:
            if not len(journal):
                stack.callback(shutil.rmtree, folder, ignore_errors=True)
            raise
        finally:
            if sources and sources[0].has_changed([*served]):
                logging.warning("the model has changed, and some answers are the earlier one's")
    if failed:
        logging.warning("%d calls failed; the same command tries only those again", len(failed))
    else:
        shutil.rmtree(folder, ignore_errors=True)


def _open(folder: Path, stack: ExitStack) -> Journal | None:
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # replies quote the documents
        _remove_abandoned(folder.parent)
        return stack.enter_context(open_journal(folder, _TRIED_AGAIN))
    except (OSError, InputError) as error:
        logging.warning("calls are not saved, so this command cannot be resumed: %s", error)
        return None


def _remove_abandoned(cache: Path) -> None:
    for path in cache.glob(f"*/{JOURNAL}"):
        with suppress(OSError):  # another command may be removing it
            if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                shutil.rmtree(path.parent)
