"""A dataset as chat pairs, so that a store is built from the prompts that `ask` sends."""

import json
import os
from collections.abc import Iterable
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

from rcd_io.atomic import atomic_file
from rcd_io.errors import InputError
from rcd_io.row import Row
from sqa_prompts.answers.methods import answering_method
from sqa_prompts.answers.question import Question, prompt_for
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
            # For `rcd eval`. An explanation of the right answer would tell against any canard.
            if instance.passages:
                pair["cluster"] = sha256(json.dumps(instance.passages).encode()).hexdigest()[:12]
            if instance.canard and "\n" not in response["content"]:
                pair["canard"] = _response(replace(instance, answer=instance.canard), method)
            file.write(json.dumps(pair).encode() + b"\n")
            count += 1
    return count


def _response(instance: Instance, method: Method) -> str:
    """It ends at the first field that the row lacks: no confidence is made up."""
    row = Row(f"question {instance.id}", {**instance.extra, "answer": instance.answer})
    if not instance.answer:
        raise InputError(f"{row.where} ({instance.question[:60]!r}) has no answer")
    lines = []
    for prefix, component in requested(method):
        if (value := row.text(component.label or "")) is None:
            break
        lines.append(f"{prefix} {' '.join(value.split())}")
    return "\n".join(lines)
