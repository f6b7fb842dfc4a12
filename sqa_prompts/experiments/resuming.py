"""The journal of `sqa ask --questions`. It stays in the user's cache until the command is done."""

import logging
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from rcd_io.errors import InputError
from sqa_prompts.answers.asking import Complete, Recorder
from sqa_prompts.endpoints import Endpoint, EndpointSpec, Reply, Request
from sqa_prompts.experiments.journal import JOURNAL, Journal, open_journal
from sqa_prompts.experiments.source import ServedBy, Source, digest, spec_digest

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
