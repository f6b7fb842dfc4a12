"""Keys and Microsoft Entra tokens. They come from the environment and go only into headers."""

import asyncio
import os
from collections.abc import Callable

from openai import Omit

from sqa_prompts.endpoints.endpoint import EndpointError
from sqa_prompts.endpoints.spec import EndpointSpec

_ENTRA_SCOPE = "https://cognitiveservices.azure.com/.default"


class Credentials:
    def __init__(self, spec: EndpointSpec, azure: bool) -> None:
        usual = "AZURE_OPENAI_API_KEY" if azure else "OPENAI_API_KEY"
        self.variable = spec.api_key_env or ("AZURE_OPENAI_AD_TOKEN" if spec.entra else usual)
        self._secret = os.environ.get(self.variable, "").strip()
        self._azure_key = azure and not spec.entra
        if not self._secret and (spec.api_key_env or self._azure_key):
            other = "" if spec.api_key_env else ", or sign in with --entra"
            raise EndpointError(f"set the environment variable {self.variable} to the key{other}")
        if not (self._secret.isascii() and self._secret.isprintable()):
            raise EndpointError(f"{self.variable} holds characters that no key has")
        self._fetch_token = _entra_tokens() if spec.entra and not self._secret else None

    async def headers(self) -> dict[str, str | Omit]:
        if self._fetch_token:
            try:
                # Cached by azure-identity, which renews it before it expires.
                self._secret = await asyncio.to_thread(self._fetch_token)
            except Exception as error:
                cause = str(error).partition("\n")[0]
                raise EndpointError(f"could not sign in to Microsoft Entra ID: {cause}") from None
        if self._azure_key:
            return {"api-key": self._secret, "Authorization": Omit()}
        return {"Authorization": f"Bearer {self._secret}" if self._secret else Omit()}

    def redact(self, text: str) -> str:
        """Servers quote keys in their errors. A very short one is a stand-in, such as EMPTY."""
        return text.replace(self._secret, "[key]") if len(self._secret) > 5 else text


def _entra_tokens() -> Callable[[], str]:
    try:
        from azure.identity import DefaultAzureCredential, get_bearer_token_provider
    except ImportError:
        raise EndpointError(
            "signing in with Entra needs `pip install azure-identity`, "
            "or a token in AZURE_OPENAI_AD_TOKEN"
        ) from None
    return get_bearer_token_provider(DefaultAzureCredential(), _ENTRA_SCOPE)
