"""Which endpoint to use, as written in YAML or on the command line."""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from sqa_prompts.endpoints.endpoint import Endpoint

DEFAULT_MODEL = "HuggingFaceTB/SmolLM3-3B"

Engine = Literal["auto", "transformers", "vllm", "llama.cpp", "ollama", "openai", "azure"]


class EndpointSpec(BaseModel):
    """With `base_url`, a server; without, Transformers or (`engine: vllm`) vLLM in this process."""

    # A key pasted into the wrong field must not come back in the error.
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    model: str | None = Field(default=None, min_length=1)
    base_url: str | None = None
    engine: Engine = "auto"
    # A variable's name, never the key.
    api_key_env: str | None = Field(default=None, pattern=r"^[A-Z_][A-Z0-9_]*$")
    api_version: str | None = None
    entra: bool = False
    concurrency: int | None = Field(default=None, ge=1, le=1000)
    timeout: float = Field(default=600, gt=0, allow_inf_nan=False)
    retries: int = Field(default=8, ge=0, le=100)
    engine_args: dict[str, str | int | float | bool] = {}  # for `LLM` or `from_pretrained`

    @model_validator(mode="after")
    def _refuse_idle_settings(self) -> Self:
        if self.base_url is not None:
            if self.engine == "transformers" or self.engine_args:
                name = "engine_args" if self.engine_args else "engine transformers"
                raise ValueError(f"{name} is for a model in this process, so it takes no base_url")
            return self
        if self.engine not in ("auto", "transformers", "vllm"):
            raise ValueError(f"engine {self.engine} is a server, so it needs a base_url")
        for name in ("api_key_env", "api_version", "entra", "timeout", "retries"):
            if getattr(self, name) != type(self).model_fields[name].default:
                raise ValueError(f"{name} is for a server, so it needs a base_url")
        return self


def open_endpoint(spec: EndpointSpec) -> Endpoint:
    """Connect to the server, or find the model. Each engine's libraries load only if it is used."""
    if spec.base_url is not None:
        from sqa_prompts.endpoints.server import Server

        return Server(spec)
    if spec.engine == "vllm":
        from sqa_prompts.endpoints.embedded.vllm_engine import VllmEngine

        return VllmEngine(spec)
    from sqa_prompts.endpoints.embedded.transformers_engine import TransformersEngine

    return TransformersEngine(spec)
