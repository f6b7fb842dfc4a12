"""Addresses, keys, tokens and the choice of model."""

import asyncio
import sys
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from sqa_prompts import EndpointSpec, InputError, Request
from sqa_prompts.endpoints.access import Credentials, read_address
from tests.endpoints.scripted import CHAT, Scripted, error, models

KEY = "sk-test-0123456789"
DEPLOYED = "/openai/deployments/nano/chat/completions?api-version="
V1 = "/openai/v1/chat/completions"


@pytest.mark.parametrize(
    ("pasted", "spec", "path"),
    [
        (f"{DEPLOYED}2025-01-01-preview", {}, f"{DEPLOYED}2025-01-01-preview"),
        ("/openai/deployments/nano/", {}, f"{DEPLOYED}2024-10-21"),
        ("/openai/responses?api-version=2025-04-01", {"model": "nano"}, f"{DEPLOYED}2025-04-01"),
        ("/", {"model": "nano", "api_version": "2024-06-01"}, f"{DEPLOYED}2024-06-01"),
        ("/", {"model": "nano", "engine": "azure"}, V1),
        ("/openai/v1/", {"model": "nano", "engine": "azure"}, V1),
        ("/api/projects/rules", {"model": "nano", "engine": "azure"}, V1),
        (
            "/models/chat/completions?api-version=2024-05-01-preview",
            {"model": "nano"},
            "/models/chat/completions?api-version=2024-05-01-preview",
        ),
    ],
)
def test_azure_addresses_work_as_pasted(server, connect, monkeypatch, pasted, spec, path):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-service")
    assert connect(base_url=server.origin + pasted, **spec).complete(Request(CHAT)).status == "ok"
    [call] = server.calls
    assert (call.path, call.body["model"], call.headers["api-key"]) == (path, "nano", KEY)
    assert "authorization" not in call.headers


@pytest.mark.parametrize("service", ["openai", "cognitiveservices", "services.ai"])
def test_azure_is_known_by_its_host(service):
    origin = f"https://example.{service}.azure.com"
    address = read_address(EndpointSpec(base_url=origin))
    assert (address.azure, address.base) == (True, f"{origin}/openai/v1")


@pytest.mark.parametrize("pasted", ["", "/", "/v1/", "/v1/chat/completions"])
def test_other_addresses_work_as_pasted(server, connect, pasted):
    connect(base_url=server.origin + pasted).complete(Request(CHAT))
    assert server.calls[0].path == "/v1/chat/completions"
    assert "authorization" not in server.calls[0].headers


def test_an_entra_token_from_the_environment(server, connect, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", KEY)
    connect(base_url=server.origin, model="nano", entra=True).complete(Request(CHAT))
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert "api-key" not in server.calls[0].headers


def test_entra_tokens_are_renewed(server, connect, monkeypatch):
    # A stand-in for azure-identity, whose real chain would go looking for an account.
    identity = SimpleNamespace(
        DefaultAzureCredential=object,
        get_bearer_token_provider=lambda credential, scope: iter(["first", "second"]).__next__,
    )
    monkeypatch.setitem(sys.modules, "azure.identity", identity)
    endpoint = connect(base_url=server.origin, model="nano", entra=True)
    for _ in range(2):
        endpoint.complete(Request(CHAT))
    assert [c.headers["authorization"] for c in server.calls] == ["Bearer first", "Bearer second"]


def test_a_key_is_sent_and_never_shown(server, connect, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", KEY + "\n")
    server.in_turn(error(400, f"bad request from {KEY}"), error(401, f"bad key {KEY}"))
    endpoint = connect(api_key_env="TEAM_KEY")
    reply = endpoint.complete(Request(CHAT))
    with pytest.raises(InputError, match="TEAM_KEY") as raised:
        endpoint.complete(Request(CHAT))
    assert server.calls[0].headers["authorization"] == f"Bearer {KEY}"
    assert KEY not in f"{reply} {raised.value} {endpoint.identity}"


@pytest.fixture
def openai_account(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway: {KEY}\nauthorization: Bearer {KEY}")


@pytest.mark.parametrize("other", [None, "https://{host}/v1", "http://{host}0/v1"])
def test_openais_key_is_not_sent_to_another_server(
    server, connect, openai_account, monkeypatch, other
):
    if other:  # another scheme or port
        monkeypatch.setenv("OPENAI_BASE_URL", other.format(host=server.url.split("/")[2]))
    endpoint = connect()
    assert endpoint.complete(Request(CHAT)).status == "ok" and not endpoint.can_guard
    assert len(server.headers) == 3 and KEY not in str(server.headers)


def test_a_server_with_its_own_key_gets_only_that(server, connect, openai_account, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "team")
    connect(api_key_env="TEAM_KEY").complete(Request(CHAT))
    assert server.calls[0].headers["authorization"] == "Bearer team"
    assert KEY not in str(server.headers)


def test_openais_key_is_sent_where_the_user_says(server, connect, openai_account, monkeypatch):
    connect(api_key_env="OPENAI_API_KEY").complete(Request(CHAT))
    monkeypatch.setenv("OPENAI_BASE_URL", server.origin)
    connect().complete(Request(CHAT))
    sent = [(call.headers["authorization"], call.headers["x-gateway"]) for call in server.calls]
    assert sent == [(f"Bearer {KEY}", KEY)] * 2


def headers_for(url, **settings):
    """Return the headers that would be sent. No connection is made."""
    spec = EndpointSpec(base_url=url, **settings)
    return asyncio.run(Credentials(spec, read_address(spec)).headers())


@pytest.mark.parametrize(
    ("url", "sent"),
    [
        ("https://api.openai.com/v1", True),
        ("https://eu.api.openai.com", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://llm.example/api.openai.com", False),
    ],
)
def test_openai_is_known_by_its_https_host(openai_account, url, sent):
    assert (KEY in str(headers_for(url))) == sent


def test_azures_key_needs_more_than_an_address_in_azures_form(monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    for origin, settings in [
        ("https://example.openai.azure.com", {}),
        ("https://example.api.cognitive.microsoft.com", {}),
        ("https://llm.example", {"engine": "azure"}),
        ("http://llm.example", {"api_key_env": "AZURE_OPENAI_API_KEY"}),
    ]:
        assert headers_for(f"{origin}{DEPLOYED}1", **settings)["api-key"] == KEY
    for origin, settings in [
        ("https://llm.example", {}),
        ("https://llm.cognitive.microsoft.example", {}),
        ("http://example.openai.azure.com", {}),
        ("http://llm.example", {"entra": True}),
    ]:
        with pytest.raises(InputError, match=r"is not sent there.* --api-key-env"):
            headers_for(f"{origin}{DEPLOYED}1", **settings)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
@pytest.mark.parametrize("spec", [{}, {"engine": "azure", "model": "nano"}])
def test_a_redirect_is_not_followed(server, connect, monkeypatch, status, spec):
    monkeypatch.setenv("TEAM_KEY", KEY)
    with Scripted() as other:
        moved = status, "", {"location": f"{other.url}/chat/completions"}
        server.routes["/v1/models"], server.chat = moved, lambda body: moved
        with pytest.raises(InputError, match=f"HTTP {status}.*redirects are not followed"):
            connect(api_key_env="TEAM_KEY", **spec).complete(Request(CHAT))
        other.shutdown()
    assert KEY in str(server.headers) and other.headers == []


@pytest.mark.parametrize(
    "url", [f"http://me:{KEY}@127.0.0.1/v1", f"http://127.0.0.1/?api-key={KEY}", "127.0.0.1:80", ""]
)
def test_a_bad_address_is_refused_without_being_repeated(url):
    with pytest.raises(InputError, match="the base URL") as raised:
        read_address(EndpointSpec(base_url=url))
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    "spec",
    [
        {"base_url": "http://127.0.0.1", "api_key": KEY},
        {"base_url": "http://127.0.0.1", "api_key_env": KEY},
        {"base_url": "http://127.0.0.1", "engine": "transformers"},
        {"base_url": "http://127.0.0.1", "engine_args": {"dtype": "half"}},
        {"engine": "ollama"},
        {"entra": True},
    ],
)
def test_a_setting_that_would_be_ignored_is_refused(spec):
    with pytest.raises(ValidationError) as raised:
        EndpointSpec(**spec)
    assert KEY not in str(raised.value)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({}, r"name a model .* lists a, b"),
        ({"model": "c"}, "has no model 'c'; it lists a, b"),
        ({"model": "a", "api_key_env": "UNSET_KEY"}, "set the environment variable UNSET_KEY"),
        ({"model": "a", "engine": "azure"}, "AZURE_OPENAI_API_KEY"),
    ],
)
def test_opening_names_what_is_missing(server, connect, spec, message):
    server.routes["/v1/models"] = models("a", "b", owner="vllm")
    with pytest.raises(InputError, match=message):
        connect(**spec)


def test_a_server_that_lists_nothing_serves_a_named_model(server, connect):
    server.routes.clear()
    endpoint = connect(model="hidden", engine="vllm")
    assert endpoint.complete(Request(CHAT)).status == "ok"
    assert endpoint.count_tokens(CHAT) == (12, False)
