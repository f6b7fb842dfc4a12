"""The request body that one server takes, learnt from its errors and never from a model's name."""

from typing import Any

from sqa_prompts.endpoints.http.fault import Fault
from sqa_prompts.endpoints.reply import TOP_LOGPROBS
from sqa_prompts.endpoints.request import Request
from sqa_prompts.prompts import Constraint

LINE_ENGINES = ("vllm", "llama.cpp")

# What a call can do without. A store and a guard are not among them.
_OPTIONAL = {
    "temperature": "the model's own is used",
    "seed": "sampling cannot be repeated",
    "logprobs": "there are none",
    "top_logprobs": "a choice comes without its probability",
    "chat_template_kwargs": "the model may think before it answers",
    "max_tokens": "max_completion_tokens is sent instead",
    "max_completion_tokens": "the length is not limited",
    "structured_outputs": "the format is not enforced",
    "grammar": "the format is not enforced",
    "response_format": "the format is not enforced",
}


class Dialect:
    def __init__(self, engine: str) -> None:
        self._engine = engine
        self._refused: set[str] = set()

    def settings(self, request: Request) -> tuple[dict[str, Any], list[str]]:
        """The body but for model and messages, and a note for each field that had to go."""
        fields: dict[str, Any] = {
            "temperature": request.temperature,
            "seed": request.seed,
            "logprobs": request.logprobs or bool(request.choices) or None,
            "top_logprobs": request.choices and (5 if self._engine == "azure" else TOP_LOGPROBS),
            "max_tokens": request.max_tokens,
            "vllm_xargs": request.xargs or None,
        }
        if request.thinking is not None and self._engine in LINE_ENGINES:
            fields["chat_template_kwargs"] = {"enable_thinking": request.thinking}
        if "logprobs" in self._refused:
            del fields["top_logprobs"]
        if "max_tokens" in self._refused:
            fields["max_completion_tokens"] = request.max_tokens
        wanted = {name: value for name, value in fields.items() if value is not None}
        if request.constraint:
            wanted |= self._constraint(request.constraint)
        return {name: value for name, value in wanted.items() if name not in self._refused}, [
            f"the endpoint refused {name}, so {_OPTIONAL[name]}"
            for name in wanted
            if name in self._refused
        ]

    def learn(self, fault: Fault, sent: dict[str, Any]) -> bool:
        """Whether the fault names a field that can be left out from now on."""
        name = fault.unsupported([name for name in sent if name in _OPTIONAL])
        if name:
            self._refused.add(name)
        return name is not None

    def _constraint(self, constraint: Constraint) -> dict[str, Any]:
        if self._engine == "vllm":
            return {"structured_outputs": {"regex": constraint.regex}}
        if self._engine == "llama.cpp":
            return {"grammar": constraint.grammar}
        # OpenAI's strict schemas do not take maxLength.
        schema = constraint.schema(bounded=self._engine == "ollama")
        described = {"name": "response", "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": described}}
