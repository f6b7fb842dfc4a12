"""Calls that go through the journal, so that only those it lacks reach the endpoint.

`sqa run`, `select` and `draft` use a `CachedEndpoint` with a journal in their output folder.
`sqa ask --questions` uses `resumable`, which keeps a journal in the user's cache until it is done.
"""

import hashlib
import json
import logging
import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self, TypeVar
from weakref import WeakValueDictionary

from rcd_io.errors import InputError
from sqa_prompts.answers.asking import Complete, Recorder, as_finished
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request
from sqa_prompts.endpoints.endpoint import GUARD_MISSED
from sqa_prompts.experiments.journal import JOURNAL, Journal, open_journal

Tag = TypeVar("Tag")
Identity = dict[str, Any]  # what is known of an endpoint's model and stores; saved in run.json
ServedBy = tuple[tuple[str, str], ...]  # the items of a reply's `served_by`
Job = Callable[[Complete], Any]  # makes calls in turn; the same replies give the same outcome

_CANONICAL = json.JSONEncoder(sort_keys=True, default=vars)
_CACHE_SECONDS = 30 * 24 * 3600
_RETRIED_BY_ASK = ("failed", "too_long", "filtered")  # the user may have changed the server since


class Call(NamedTuple):
    key: str
    request: Request
    reply: Reply


class NotSaved(Exception):
    """A call is not in the journal, and must not be made."""


def digest(value: Any) -> str:
    """Return a stable hash of a JSON value, which may contain dataclasses."""
    return hashlib.sha256(_CANONICAL.encode(value).encode()).hexdigest()[:32]


def spec_digest(spec: EndpointSpec) -> str:
    """Hash the settings that choose a model. They are not stored, as a URL may hold a secret."""
    return digest([spec.model, spec.base_url, spec.engine, spec.engine_args])


class CachedEndpoint:
    """An endpoint whose replies are saved. Without `endpoint`, every call must be saved already.

    A provider can change the model behind a name. So the missing calls are made first. If their
    replies name another model than a saved reply does, the saved call is made again.
    """

    def __init__(self, identity: Identity, endpoint: Endpoint | None) -> None:
        self.identity = identity
        self.endpoint = endpoint
        self._serving: frozenset[ServedBy] = frozenset()  # the models that new replies name
        self._replaced: Counter[ServedBy] = Counter()  # saved replies that were requested again
        self._lock = Lock()
        self._key_locks: WeakValueDictionary[str, Lock] = WeakValueDictionary()

    @classmethod
    def online(cls, spec: EndpointSpec, endpoint: Endpoint, stores: Iterable[str] = ()) -> Self:
        identity = {
            "model": endpoint.model,
            "spec": spec_digest(spec),
            "endpoint": endpoint.identity,
            "stores": {store: endpoint.store_identity(store) for store in stores},
        }
        return cls(identity, endpoint)

    def key(self, request: Request, repeat: int) -> str:
        """Return the call's key in the journal."""
        # Unset settings are left out, so that a release that adds a setting keeps the old keys.
        settings = {name: value for name, value in vars(request).items() if value is not None}
        if request.store is not None:
            settings["store"] = self.identity["stores"][request.store]
        return digest([self.identity["endpoint"], settings, repeat])

    def complete(self, request: Request, repeat: int, journal: Journal) -> Call:
        """Return the saved call, or make it and save it. Threads may call this at once."""
        key = self.key(request, repeat)
        if self.endpoint is None:
            if key not in journal:
                raise NotSaved
            return Call(key, request, journal[key])
        with self._lock:
            key_lock = self._key_locks.setdefault(key, Lock())
        with key_lock:  # of equal calls, the first is made and the others find it saved
            if journal.is_final(key):
                if not self.has_changed([_served_by(saved := journal[key])]):
                    return Call(key, request, saved)
                with self._lock:
                    self._replaced[_served_by(saved)] += 1
            return Call(key, request, self._save(key, self.endpoint.complete(request), journal))

    def complete_all(
        self,
        calls: Iterable[tuple[Tag, Request, int]],
        journal: Journal,
        receive: Callable[[Tag, Call], None],
    ) -> None:
        """Stream independent (tag, request, repeat) calls. `receive` gets each once it is saved."""
        is_saved = journal.is_final if self.endpoint else journal.__contains__
        unconfirmed: list[tuple[Tag, str, Request]] = []

        def missing() -> Iterator[tuple[Tag, str, Request]]:
            for tag, request, repeat in calls:
                if not is_saved(key := self.key(request, repeat)):
                    yield tag, key, request
                elif GUARD_MISSED in (reply := journal[key]).notes and self.endpoint:
                    yield tag, key, request  # it was scored as a failed call
                elif self._is_current(_served_by(reply)):
                    receive(tag, Call(key, request, reply))
                else:
                    unconfirmed.append((tag, key, request))

        def outdated() -> Iterator[tuple[Tag, str, Request]]:
            # One model may be served under several fingerprints at once. This is lazy, so each
            # new reply can confirm more saved ones, and only a few are requested again.
            for tag, key, request in unconfirmed:
                if self._is_current(model := _served_by(reply := journal[key])):
                    receive(tag, Call(key, request, reply))
                else:
                    self._replaced[model] += 1
                    yield tag, key, request

        if self.endpoint is None:
            if absent := sum(1 for _ in missing()):
                raise InputError(f"{absent:,} calls are not in the journal; run without --offline")
            return
        self._stream(missing(), journal, receive)
        if unconfirmed:
            self._assume_latest(journal.oldest_first(key for _, key, _ in unconfirmed))
            self._stream(outdated(), journal, receive)
            self._warn_of_change()

    def run_all(
        self,
        jobs: Iterable[tuple[Tag, Job, int]],
        journal: Journal,
        receive: Callable[[Tag, Any, list[Call]], None],
    ) -> None:
        """Run (tag, job, repeat) jobs in threads. `receive` gets each one's outcome and calls."""

        def run(job: Job, repeat: int) -> tuple[Any, list[Call]] | None:
            calls: list[Call] = []

            def complete(request: Request) -> Reply:
                calls.append(self.complete(request, repeat, journal))
                return calls[-1].reply

            try:
                return job(complete), calls
            except NotSaved:
                return None

        def is_current(calls: list[Call]) -> bool:
            return all(self._is_current(_served_by(call.reply)) for call in calls)

        def finished(some: Iterable[tuple[Tag, Job, int]]) -> Iterator[tuple[Any, Any]]:
            width = self.endpoint.concurrency if self.endpoint else 1
            return as_finished(((each, partial(run, *each[1:])) for each in some), width)

        unconfirmed, absent = [], 0
        for job, done in finished(jobs):
            if done is None:
                absent += 1
            elif is_current(done[1]):
                receive(job[0], *done)
            else:
                unconfirmed.append((job, *done))
        if absent:
            raise InputError(
                f"{absent:,} questions need calls that are not in the journal; "
                "run without --offline"
            )

        def outdated() -> Iterator[tuple[Tag, Job, int]]:
            for job, outcome, calls in unconfirmed:
                if is_current(calls):
                    receive(job[0], outcome, calls)
                else:
                    yield job

        if unconfirmed:
            keys = {call.key for *_, calls in unconfirmed for call in calls}
            self._assume_latest(journal.oldest_first(keys))
            for job, done in finished(outdated()):
                receive(job[0], *done)
        self._warn_of_change()

    def has_changed(self, saved: Iterable[ServedBy]) -> bool:
        """Return whether there are new replies, and one of `saved` names another model."""
        return bool(self._serving) and not all(map(self._is_current, saved))

    def _stream(
        self,
        calls: Iterable[tuple[Tag, str, Request]],
        journal: Journal,
        receive: Callable[[Tag, Call], None],
    ) -> None:
        """Send each distinct call once, and give its reply to every tag that waits for it."""
        assert self.endpoint is not None
        waiting: dict[str, list[tuple[Tag, Request]]] = {}

        def distinct() -> Iterator[tuple[str, Request]]:
            for tag, key, request in calls:
                waiting.setdefault(key, []).append((tag, request))
                if len(waiting[key]) == 1:
                    yield key, request

        for key, reply in self.endpoint.stream(distinct()):
            saved = self._save(key, reply, journal)
            for tag, request in waiting.pop(key):
                receive(tag, Call(key, request, saved))

    def _save(self, key: str, reply: Reply, journal: Journal) -> Reply:
        xargs = reply.sent.get("vllm_xargs", {})
        if "rcd_guard" in xargs:  # the guard's rules are many times as long as the reply
            xargs = {**xargs, "rcd_guard": digest(xargs["rcd_guard"])}
            reply = replace(reply, sent={**reply.sent, "vllm_xargs": xargs})
        journal.append(key, reply)
        if reply.served_by:
            with self._lock:
                self._serving |= {_served_by(reply)}  # a new set, as other threads read the old
        return reply

    def _is_current(self, saved: ServedBy) -> bool:
        """Return whether a new reply agrees with all that a saved reply says of its model."""
        if self.endpoint is None or not (said := dict(saved)):
            return True
        return any(
            all(said.get(name, value) == value for name, value in serving)
            for serving in self._serving
        )

    def _assume_latest(self, saved: Iterable[Reply]) -> None:
        """Without new replies, trust the last saved model and those that alternated with it."""
        if self._serving:
            return
        history = [_served_by(reply) for reply in saved]
        start = len(history) - 1
        while (first := min(map(history.index, set(history[start:])))) < start:
            start = first
        self._serving = frozenset(history[start:])

    def _warn_of_change(self) -> None:
        replaced, self._replaced = self._replaced, Counter()
        if gone := replaced.keys() - self._serving:
            logging.warning(
                "the model behind %s has changed from %s to %s, so %d saved calls were made again",
                *(self.identity["model"], _names(gone), _names(self._serving), replaced.total()),
            )


def _served_by(reply: Reply) -> ServedBy:
    return tuple(reply.served_by.items())


def _names(models: Iterable[ServedBy]) -> str:
    return ", ".join(sorted(" ".join(value for _, value in model) for model in models))


@contextmanager
def resumable(command: Any, spec: EndpointSpec, store: str | None) -> Iterator[Recorder | None]:
    """Yield a `recorder` for `ask_many`, or None if no journal can be kept.

    `command` is a JSON value that tells this command from others. The journal is deleted if the
    block ends without an error and no call has failed.
    """
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "vllm-rcd" / "calls"
    folder = cache / digest([command, spec_digest(spec)])
    cached: CachedEndpoint | None = None
    models: set[ServedBy] = set()
    failed: list[Reply] = []

    def recorder(endpoint: Endpoint) -> Complete:
        nonlocal cached
        cached = CachedEndpoint.online(spec, endpoint, [store] if store else [])
        return complete

    def complete(request: Request) -> Reply:
        assert cached is not None and journal is not None
        reply = cached.complete(request, 1, journal).reply
        models.add(_served_by(reply))
        if reply.status == "failed":
            failed.append(reply)
        return reply

    with ExitStack() as stack:
        if (journal := _open_in_cache(folder, stack)) is None:
            yield None
            return
        if len(journal):
            logging.warning("resuming with the replies that are saved in %s", folder)
        try:
            yield recorder
        except InputError:
            if not len(journal):
                stack.callback(shutil.rmtree, folder, ignore_errors=True)
            raise
        finally:
            if cached and cached.has_changed([*models]):
                logging.warning("the model has changed, and some answers are from the earlier one")
    if failed:
        logging.warning("%d calls failed; the same command tries only those again", len(failed))
    else:
        shutil.rmtree(folder, ignore_errors=True)


def _open_in_cache(folder: Path, stack: ExitStack) -> Journal | None:
    """Open the journal after removing abandoned ones. If that fails, warn and return None."""
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)  # replies quote the documents
        for path in folder.parent.glob(f"*/{JOURNAL}"):
            with suppress(OSError):  # another command may be removing it
                if path.stat().st_mtime < time.time() - _CACHE_SECONDS:
                    shutil.rmtree(path.parent)
        return stack.enter_context(open_journal(folder, _RETRIED_BY_ASK))
    except (OSError, InputError) as error:
        logging.warning("calls are not saved, so this command cannot be resumed: %s", error)
        return None
