"""Build a store from pairs.

`build_store` runs the model over the pairs, one part at a time. `Draft` collects the parts in a
hidden folder, so that an interrupted build can resume, and publishes the store when it is complete.
"""

import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from filelock import FileLock, Timeout
from pydantic import BaseModel
from torch import Tensor

from rcd_io import terminal
from rcd_io.errors import InputError
from rcd_io.files import atomic_file, write_text
from vllm_rcd import models
from vllm_rcd.stores.forcing import Corrector, Example, force, in_blocks, tokenise
from vllm_rcd.stores.manifest import (
    DEFAULT_EMBEDDER,
    DEFAULT_WINDOW,
    FORMAT_VERSION,
    MANIFEST,
    MAX_WINDOW,
    VALUES,
    File,
    Manifest,
    Part,
    Recipe,
    describe,
    read_file,
)
from vllm_rcd.stores.pairs import Pair, PairSource, read_pairs
from vllm_rcd.stores.store import (
    Entries,
    Head,
    fingerprint,
    head_of,
    measure_head,
    take_probe,
)
from vllm_rcd.stores.weights import sample_model
from vllm_rcd.windows.spelling import embed_on_host

_PROGRESS = "progress.json"
_DRAFT = ".draft"
_PART_TOKENS = 32_768  # prompts included; this bounds memory, and the work that a crash loses
_STORE_FILE = re.compile(r"(head|weights|part-\d+)-[0-9a-f]{12}\.safetensors")


def build_store(
    pairs: PairSource,
    model: str,
    out: str | os.PathLike[str],
    *,
    limit: int | None = None,
    window: int = DEFAULT_WINDOW,
    embedder: str = DEFAULT_EMBEDDER,
    values: str = VALUES[0],
    device: str | None = None,
    progress: bool = True,
) -> dict[str, Any]:
    """Build a store at `out`, and return the same description as `inspect_store`.

    `pairs` is a file, or rows with `question` and `answer`, `answers` or `messages`. Only the
    first `limit` are used. A store already at `out` stays usable until the new one replaces it,
    and an interrupted build resumes where it stopped. `values` is "logits", as in the published
    method, or "corrections", which also learns from the rows' wrong answers.
    """
    if not 1 <= window <= MAX_WINDOW:
        raise InputError(f"the window must be from 1 to {MAX_WINDOW} tokens, not {window}")
    if limit is not None and limit < 1:
        raise InputError(f"the limit must be 1 or more, not {limit}")
    if values not in VALUES:
        raise InputError(f"the values must be {' or '.join(VALUES)}, not {values!r}")
    _check_destination(Path(out))
    with_corrections = values == "corrections"
    # The pairs are read twice. The first pass finds a bad row before any model is loaded.
    source = list(islice(pairs, limit)) if isinstance(pairs, Iterator) else pairs
    answers, content, prompts = _survey(islice(read_pairs(source, wrong=with_corrections), limit))
    if not answers:
        raise InputError(f"{pairs if isinstance(pairs, str | os.PathLike) else 'input'}: no pairs")

    torch_device = models.choose_device(device)
    network, tokenizer = models.load_model(str(model), torch_device)
    sentences = models.load_embedder(str(embedder), torch_device)
    recipe = Recipe(
        model=models.lasting_name(str(model)),
        tokenizer=models.lasting_name(str(model)),
        tokenizer_sha256=fingerprint(tokenizer),
        embedder=models.lasting_name(str(embedder)),
        window=window,
        head=measure_head(network),
        values="corrections" if with_corrections else "logits",
    )
    layer, vocab = head_of(network), min(len(tokenizer), recipe.head.vocab_size)
    probe = take_probe(layer, vocab)
    head = Head(layer.weight[:vocab], layer.bias, recipe.head.scale, recipe.head.cap)
    corrector = Corrector(head) if with_corrections else None
    weights = dict(sample_model(network))
    checksum = sum(each.double().sum().item() for each in (probe.logits, *weights.values()))
    # A draft is resumed only if all of this is unchanged.
    job = f"{FORMAT_VERSION} {content} {recipe.model_dump_json()} {checksum}"

    with (
        Draft(Path(out), job) as draft,
        terminal.progress("answers", answers, show=progress) as advance,
    ):
        advance(sum(part.answers for part in draft.parts))
        done = sum(part.pairs for part in draft.parts)
        todo = islice(enumerate(read_pairs(source, wrong=with_corrections)), done, limit)
        context = models.context_length(network)
        tokenised = (tokenise(tokenizer, pair, number, context) for number, pair in todo)
        for examples in in_blocks(tokenised, _PART_TOKENS):
            entries = _entries(examples, network, tokenizer, sentences, window, advance)
            if corrector:
                entries = replace(entries, states=corrector(examples, entries.states))
            digests = torch.tensor(prompts[examples[0].pair : examples[-1].pair + 1])
            draft.add_part(vars(entries) | {"prompts": digests}, len(digests), len(examples))
        tensors = {name: value for name, value in vars(probe).items() if value is not None}
        manifest = Manifest(
            **dict(recipe),
            key_size=sentences.encode([""]).shape[1],
            head_file=draft.write("head", tensors),
            parts=draft.parts,
            weights_file=draft.write("weights", weights) if weights else None,
        )
        draft.publish(manifest)
    return describe(manifest)


def _check_destination(out: Path) -> None:
    """Refuse a path that holds anything but a store, or what is left of an interrupted build."""
    if not out.exists() or (out / MANIFEST).is_file():
        return
    others = (file.name for file in out.iterdir() if file.name != _DRAFT)
    if out.is_file() or not all(map(_STORE_FILE.fullmatch, others)):
        raise InputError(f"{out} exists and is not a store; choose another path")


def _survey(pairs: Iterable[Pair]) -> tuple[int, str, list[int]]:
    """Return the number of answers, a hash of all the pairs, and each prompt's digest."""
    answers, digest, prompts = 0, sha256(), []
    for pair in pairs:
        answers += len(pair.answers) + len(pair.wrong)
        digest.update(ascii((pair.prompt, pair.answers, pair.wrong)).encode())
        prompts.append(pair.digest)
    return answers, digest.hexdigest(), prompts


def _entries(
    examples: list[Example],
    network: Any,
    tokenizer: Any,
    sentences: Any,
    window: int,
    advance: Callable[[int], None],
) -> Entries:
    states = force(network, examples, advance)
    windows = torch.cat([example.windows(window) for example in examples])
    answers: list[Tensor] = [example.answer for example in examples]
    pairs = [torch.full_like(answer, e.pair) for answer, e in zip(answers, examples, strict=True)]
    return Entries(
        keys=embed_on_host(tokenizer, sentences, windows).half().cpu(),
        states=states,
        windows=windows.int(),
        next_tokens=torch.cat(answers).int(),
        pairs=torch.cat(pairs).int(),
    )


class _Progress(BaseModel):
    job: str
    parts: list[Part] = []


class Draft:
    """A store being written. Entering it locks it, and finds the parts finished for this `job`."""

    def __init__(self, out: Path, job: str) -> None:
        self.out = out.resolve()
        # A folder that exists may be a mount point, and a rename cannot cross file systems.
        beside = self.out.with_name(f".{self.out.name}.draft")
        self.folder = self.out / _DRAFT if self.out.exists() else beside
        self._ready = self.folder / "store"
        self._progress = _Progress(job=job)
        self._lock = FileLock(self.folder / "lock", timeout=0)

    @property
    def parts(self) -> list[Part]:
        return self._progress.parts

    def __enter__(self) -> "Draft":
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"another build is writing {self.out}") from None
        try:
            earlier = _Progress.model_validate_json((self.folder / _PROGRESS).read_bytes())
            for part in earlier.parts if earlier.job == self._progress.job else []:
                read_file(self._ready, part)
                self.parts.append(part)
        except (OSError, ValueError):
            pass  # a part that is missing or damaged is built again
        return self

    def __exit__(self, error: type | None, *_: object) -> None:
        self._lock.release()
        if error is None or not self.parts:
            shutil.rmtree(self.folder, ignore_errors=True)

    def write(self, stem: str, tensors: dict[str, Tensor]) -> File:
        data = safetensors.torch.save({name: value.contiguous() for name, value in tensors.items()})
        digest = sha256(data).hexdigest()
        # Named by content, so that a new store's files never overwrite an old one's.
        entry = File(name=f"{stem}-{digest[:12]}.safetensors", bytes=len(data), sha256=digest)
        with atomic_file(self._ready / entry.name) as file:
            file.write(data)
        return entry

    def add_part(self, tensors: dict[str, Tensor], pairs: int, answers: int) -> None:
        entry = self.write(f"part-{len(self.parts):05d}", tensors)
        keys = len(tensors["keys"])
        self.parts.append(Part(**entry.model_dump(), pairs=pairs, answers=answers, keys=keys))
        write_text(self.folder / _PROGRESS, self._progress.model_dump_json())

    def publish(self, manifest: Manifest) -> None:
        """Move the store into place. A reader sees the old manifest or the new one."""
        ready = self._ready
        names = {entry.name for entry in manifest.files}
        for stale in [file for file in ready.iterdir() if file.name not in names]:
            stale.unlink()
        write_text(ready / MANIFEST, manifest.model_dump_json(indent=2) + "\n")
        if not self.out.exists():
            ready.replace(self.out)
            return
        # A folder cannot be swapped atomically, but its manifest can, so that moves last.
        for name in [*names, MANIFEST]:
            (ready / name).replace(self.out / name)
        for file in list(self.out.iterdir()):
            if _STORE_FILE.fullmatch(file.name) and file.name not in names:
                file.unlink()
