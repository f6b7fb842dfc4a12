"""A server's address, from whatever was pasted."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from rcd_io.errors import InputError
from sqa_prompts.endpoints.spec import EndpointSpec

AZURE_API_VERSION = "2024-10-21"

_AZURE_HOST = re.compile(r"\.(openai|cognitiveservices|ai)\.azure\.(com|us|cn)$|\.cognitive\.micro")
_OPERATION = re.compile(r"/(chat/completions|completions|responses)$")
_DEPLOYMENT = re.compile(r"(.*/openai/deployments/([^/]+)).*")
_SECRET = re.compile(r"key|token|secret|sig|password|^code$", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    base: str  # `/chat/completions` goes after it
    query: dict[str, str]
    azure: bool = False
    deployment: str | None = None

    @property
    def root(self) -> str:
        """Where a server's own routes, such as `/tokenize`, begin."""
        return self.base.removesuffix("/v1")


def read_address(spec: EndpointSpec) -> Address:
    origin, host, path, query = _split((spec.base_url or "").strip())
    if spec.api_version:
        query["api-version"] = spec.api_version
    azure = spec.engine == "azure" or spec.entra or _AZURE_HOST.search(host)
    if not (azure or "api-version" in query or _DEPLOYMENT.match(path)):
        return Address(origin + (path or "/v1"), query)
    if deployment := _DEPLOYMENT.match(path):
        name = unquote(deployment[2])
        query.setdefault("api-version", AZURE_API_VERSION)
        return Address(origin + deployment[1], query, azure=True, deployment=name)
    if path.endswith(("/openai/v1", "/models")):
        return Address(origin + path, query, azure=True)
    resource = origin + re.sub(r"/(openai|api/projects/[^/]+)$", "", path)
    if "api-version" in query and spec.model:
        return Address(f"{resource}/openai/deployments/{spec.model}", query, azure=True)
    return Address(f"{resource}/openai/v1", {}, azure=True)


def _split(url: str) -> tuple[str, str, str, dict[str, str]]:
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", url):
        raise InputError("the base URL is not an http(s) address like http://127.0.0.1:8000/v1")
    query = dict(parse_qsl(parts.query))
    if parts.username or parts.password or any(map(_SECRET.search, query)):
        # Addresses are written into results.
        raise InputError("the base URL holds a credential; put it in an environment variable")
    path = _OPERATION.sub("", parts.path.rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}", parts.hostname or "", path, query
