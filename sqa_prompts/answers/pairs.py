"""Write a dataset as chat pairs, so that a store is built from the prompts that `ask` sends."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from rcd_io.errors import InputError
from rcd_io.files import atomic_file
from rcd_io.records import Row
from sqa_prompts.answers.answer import Question, answering_method, prompt_for
from sqa_prompts.datasets import Instance
from sqa_prompts.prompts import Method
from sqa_prompts.prompts.method import requested


def write_pairs(
    instances: Iterable[Instance],
    out: str | os.PathLike[str],
    *,
    method: Method | str | None = None,
) -> int:
    """Write JSONL of `{"id", "messages"}` for `rcd build`, and return the number of pairs."""
    method, count = answering_method(method), 0
    if Path(out).is_dir():
        raise InputError(f"{out}: this is a folder; name a file such as pairs.jsonl")
    with atomic_file(Path(out)) as file:
        for instance in instances:
            prompt = prompt_for(Question(instance.question, instance.passages, instance.id), method)
            response = {"role": "assistant", "content": _response(instance, method)}
            pair = {"id": instance.id, "messages": [*prompt, response]}
            # For `rcd eval`. A canard is left out if the response has an explanation to match.
            if instance.passages:
                pair["cluster"] = sha256(json.dumps(instance.passages).encode()).hexdigest()[:12]
            if instance.canard and "\n" not in response["content"]:
                pair["canard"] = _response(replace(instance, answer=instance.canard), method)
            file.write(json.dumps(pair).encode() + b"\n")
            count += 1
    return count


def _response(instance: Instance, method: Method) -> str:
    """Return the reference response, up to the first field that the row does not have."""
    row = Row(f"question {instance.id}", {**instance.extra, "answer": instance.answer})
    if not instance.answer:
        raise InputError(f"{row.where} ({instance.question[:60]!r}) has no answer")
    lines = []
    for prefix, component in requested(method):
        if (value := row.text(component.label or "")) is None:
            break
        lines.append(f"{prefix} {' '.join(value.split())}")
    return "\n".join(lines)
