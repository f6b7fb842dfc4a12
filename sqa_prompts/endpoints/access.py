"""How a server is reached: its address as the user pasted it, and the key that it may be sent.

Keys come only from the environment and go only into headers. A variable that the user did not name
is sent only to the service that it is for.
"""

import asyncio
import os
import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from openai import Omit

from rcd_io.errors import InputError
from sqa_prompts.endpoints.endpoint import EndpointError, EndpointSpec

_AZURE_API_VERSION = "2024-10-21"
_ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OPENAI_HOST = re.compile(r"(^|\.)api\.openai\.com$")
_AZURE_HOST = re.compile(
    r"\.((openai|cognitiveservices|ai)\.azure|cognitive\.microsoft)\.(com|us|cn)$"
)
_OPERATION = re.compile(r"/(chat/completions|completions|responses)$")
_DEPLOYMENT = re.compile(r"(.*/openai/deployments/([^/]+)).*")
_SECRET_PARAMETER = re.compile(r"key|token|secret|sig|password|^code$", re.IGNORECASE)


@dataclass(frozen=True)
class Address:
    base: str  # `/chat/completions` is appended to it
    query: dict[str, str]
    azure: bool = False
    deployment: str | None = None

    @property
    def root(self) -> str:
        """The start of a server's own routes, such as `/tokenize`."""
        return self.base.removesuffix("/v1")


def read_address(spec: EndpointSpec) -> Address:
    """Parse `spec.base_url`. It may be a host, an API root, or any URL from Azure's portal."""
    origin, host, path, query = _split((spec.base_url or "").strip())
    if spec.api_version:
        query["api-version"] = spec.api_version
    if deployment := _DEPLOYMENT.match(path):
        query.setdefault("api-version", _AZURE_API_VERSION)
        return Address(origin + deployment[1], query, azure=True, deployment=unquote(deployment[2]))
    if not (_says_azure(spec, host) or "api-version" in query):
        return Address(origin + (path or "/v1"), query)
    if path.endswith(("/openai/v1", "/models")):
        return Address(origin + path, query, azure=True)
    resource = origin + re.sub(r"/(openai|api/projects/[^/]+)$", "", path)
    if "api-version" in query and spec.model:
        return Address(f"{resource}/openai/deployments/{spec.model}", query, azure=True)
    return Address(f"{resource}/openai/v1", {}, azure=True)


class Credentials:
    """The key or Microsoft Entra token for one server."""

    def __init__(self, spec: EndpointSpec, address: Address) -> None:
        usual = "AZURE_OPENAI_API_KEY" if address.azure else "OPENAI_API_KEY"
        self._variable = spec.api_key_env or ("AZURE_OPENAI_AD_TOKEN" if spec.entra else usual)
        self._secret = os.environ.get(self._variable, "").strip()
        self._is_azure_key = address.azure and not spec.entra
        self._may_send = bool(spec.api_key_env) or _owns_usual_key(spec, address)
        if address.azure and not self._may_send:
            raise EndpointError(
                f"{address.base} is not an https address at Azure, so {self._variable} is not sent "
                "there; to send it, name it with --api-key-env"
            )
        if not self._secret and (spec.api_key_env or self._is_azure_key):
            other = "" if spec.api_key_env else ", or sign in with --entra"
            raise EndpointError(f"set the environment variable {self._variable} to the key{other}")
        if self._may_send and not (self._secret.isascii() and self._secret.isprintable()):
            raise EndpointError(f"{self._variable} holds characters that a key cannot have")
        self._fetch_token = _entra_token_provider() if spec.entra and not self._secret else None
        # The client adds these headers from the environment. They go where OPENAI_API_KEY goes.
        custom = re.findall(r"(?m)^\s*(.*?)\s*:", os.environ.get("OPENAI_CUSTOM_HEADERS", ""))
        names = ["OpenAI-Organization", "OpenAI-Project", *custom]
        gets_them = _is_openai(address) or spec.api_key_env == "OPENAI_API_KEY"
        self._omitted = {} if gets_them else dict.fromkeys(names, Omit())

    @property
    def advice(self) -> str:
        """What the user should do about HTTP 401."""
        if self._may_send:
            return f"check the key in {self._variable}"
        return "no key was sent; name the variable that holds it with --api-key-env"

    async def headers(self) -> dict[str, str | Omit]:
        if self._fetch_token:
            try:
                # azure-identity caches the token, and renews it before it expires.
                self._secret = await asyncio.to_thread(self._fetch_token)
            except Exception as error:
                cause = str(error).partition("\n")[0]
                raise EndpointError(f"could not sign in to Microsoft Entra ID: {cause}") from None
        headers: dict[str, str | Omit] = {**self._omitted, "Authorization": Omit()}
        if self._is_azure_key:
            headers["api-key"] = self._secret
        elif self._secret and self._may_send:
            headers["Authorization"] = f"Bearer {self._secret}"
        return headers

    def redact(self, text: str) -> str:
        """Remove the key from a server's message. A short key is a placeholder, such as EMPTY."""
        return text.replace(self._secret, "[key]") if len(self._secret) > 5 else text


def _split(url: str) -> tuple[str, str, str, dict[str, str]]:
    """Return the origin, the host, the path without its operation, and the query."""
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or re.search(r"\s", url):
        raise InputError("the base URL is not an http(s) address like http://127.0.0.1:8000/v1")
    query = dict(parse_qsl(parts.query))
    if parts.username or parts.password or any(map(_SECRET_PARAMETER.search, query)):
        # Addresses are written into results.
        raise InputError("the base URL holds a credential; put it in an environment variable")
    path = _OPERATION.sub("", parts.path.rstrip("/"))
    return f"{parts.scheme}://{parts.netloc}", parts.hostname or "", path, query


def _says_azure(spec: EndpointSpec, host: str) -> bool:
    return spec.engine == "azure" or spec.entra or bool(_AZURE_HOST.search(host))


def _owns_usual_key(spec: EndpointSpec, address: Address) -> bool:
    """Return whether the default variable's key is meant for this server."""
    if not address.azure:
        return _is_openai(address)
    parts = urlsplit(address.base)
    is_azure = parts.scheme == "https" and _says_azure(spec, parts.hostname or "")
    # An address in Azure's form on this machine is the user's own tunnel or proxy.
    return is_azure or parts.hostname in _LOOPBACK or _is_in_environment(address)


def _is_openai(address: Address) -> bool:
    """Return whether this is the server that the OPENAI_* variables are for."""
    parts = urlsplit(address.base)
    is_official = parts.scheme == "https" and _OPENAI_HOST.search(parts.hostname or "")
    return bool(is_official) or _is_in_environment(address)


def _is_in_environment(address: Address) -> bool:
    """Return whether OPENAI_BASE_URL has the same scheme, host and port."""
    stated = os.environ.get("OPENAI_BASE_URL", "").strip()
    return stated.lower().split("/")[:3] == address.base.lower().split("/")[:3]


def _entra_token_provider() -> Callable[[], str]:
    try:
        from azure.identity import DefaultAzureCredential, get_bearer_token_provider
    except ImportError:
        raise EndpointError(
            "signing in with Entra needs `pip install azure-identity`, "
            "or a token in AZURE_OPENAI_AD_TOKEN"
        ) from None
    return get_bearer_token_provider(DefaultAzureCredential(), _ENTRA_SCOPE)
