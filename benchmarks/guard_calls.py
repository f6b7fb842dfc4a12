"""The endpoint of benchmarks/guard.py: saved replies first, and a server only for the rest."""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

import openai
from serving import vllm

from sqa_prompts import Endpoint, Reply, Request, load_dataset, write_pairs
from sqa_prompts.endpoints.endpoint import Tag, TokenCount, read_finish
from sqa_prompts.experiments.calls import digest
from sqa_prompts.prompts import Message

RCD = [sys.executable, "-c", "from vllm_rcd.cli import main; main()"]
STORE, PAIRS = "rules", 24
PASSAGE_ONLY = "M((Pssg),(R_Ans,R_Conf))"


@dataclass(frozen=True)
class Biased(Request):
    logit_bias: Mapping[str, float] = field(default_factory=dict)


class Saved(Endpoint):
    """It calls vLLM with the plain OpenAI client, since a Request has no `logit_bias`."""

    engine = "vllm"
    can_guard = True

    def __init__(self, model: str, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.model, self._folder, self._stack = model, folder, ExitStack()
        self._file = self._stack.enter_context((folder / "replies.jsonl").open("a+"))
        self._file.seek(0)
        whole = (json.loads(line) for line in self._file if line.endswith("]\n"))
        self._replies = {key: Reply(**reply) for key, reply in whole}

    @property
    def identity(self) -> dict[str, str]:
        return {"model": self.model}

    def check(self, request: Request) -> None:
        """The server has the plugin and the store."""

    def store_identity(self, store: str) -> str:
        return store

    def count_tokens(self, messages: Sequence[Message]) -> TokenCount:
        raise NotImplementedError

    def stream(self, calls: Iterable[tuple[Tag, Request]]) -> Iterator[tuple[Tag, Reply]]:
        keyed = [(tag, digest(asdict(request)), request) for tag, request in calls]
        if lacking := {key: request for _, key, request in keyed if key not in self._replies}:
            client = self._client
            with ThreadPoolExecutor(96) as pool:
                replies = pool.map(lambda each: self._call(client, each), lacking.values())
                for key, reply in zip(lacking, replies, strict=True):
                    self._replies[key] = reply
                    print(json.dumps([key, asdict(reply)]), file=self._file, flush=True)
        return ((tag, self._replies[key]) for tag, key, _ in keyed)

    def close(self) -> None:
        self._stack.close()

    @cached_property
    def _client(self) -> openai.OpenAI:
        store, pairs = self._folder / "store", self._folder / "pairs.jsonl"
        if not store.exists():
            write_pairs(load_dataset("rulebook:dev"), pairs, method=PASSAGE_ONLY)
            # In a process of its own, whose memory is free again when vLLM starts.
            command = ["build", pairs, "--model", self.model, "--out", store, "--limit", PAIRS]
            subprocess.run([*RCD, *map(str, command)], stdout=sys.stderr, check=True)
        stores = {"RCD_STORES": f"{STORE}={store}"}
        server = vllm(self.model, self._folder / "vllm.log", ["--logits-processors=rcd"], stores)
        url = self._stack.enter_context(server)
        return openai.OpenAI(base_url=url, api_key="none", timeout=3600)

    def _call(self, client: openai.OpenAI, request: Request) -> Reply:
        assert request.constraint is not None
        body = {
            "structured_outputs": {"regex": request.constraint.regex},
            "vllm_xargs": request.xargs,
            "logit_bias": getattr(request, "logit_bias", None),
        }
        [choice] = client.chat.completions.create(
            model=self.model,
            messages=request.messages,
            temperature=0,
            max_tokens=request.max_tokens,
            extra_body={name: value for name, value in body.items() if value},
        ).choices
        status, error = read_finish(choice.finish_reason)
        return Reply(status, choice.message.content or "", error=error)
