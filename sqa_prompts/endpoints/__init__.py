"""Where prompts are sent: a server over HTTP, or a model in this process."""

from sqa_prompts.endpoints.endpoint import (
    Endpoint,
    EndpointError,
    EndpointSpec,
    Reply,
    Request,
    Status,
    TokenCount,
)

__all__ = [
    "Endpoint",
    "EndpointError",
    "EndpointSpec",
    "Reply",
    "Request",
    "Status",
    "TokenCount",
    "open_endpoint",
]


def open_endpoint(spec: EndpointSpec) -> Endpoint:
    """Connect to the server, or find the model. Only the chosen engine's libraries are imported."""
    if spec.base_url is not None:
        from sqa_prompts.endpoints.server import Server

        return Server(spec)
    if spec.engine == "vllm":
        from sqa_prompts.endpoints.embedded.vllm_engine import VllmEngine

        return VllmEngine(spec)
    from sqa_prompts.endpoints.embedded.transformers_engine import TransformersEngine

    return TransformersEngine(spec)
