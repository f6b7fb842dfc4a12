"""Where prompts are sent: a server over HTTP, or an engine in this process."""

from sqa_prompts.endpoints.endpoint import (
    Endpoint,
    EndpointError,
    Reply,
    Request,
    Status,
    TokenCount,
)
from sqa_prompts.endpoints.spec import EndpointSpec, open_endpoint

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
