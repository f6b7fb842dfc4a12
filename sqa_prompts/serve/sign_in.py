"""Who a request is from: a visitor on loopback, OpenID Connect, a trusted proxy, or an API key."""

import logging
import os
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any
from urllib.parse import urlsplit

from fastapi import APIRouter, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse, Response

from rcd_io.errors import InputError
from sqa_prompts.serve import people
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.people import Identity, folded, names_in

SECRET_VARIABLE = "SQA_OIDC_SECRET"
_LOCAL_PROGRAM = Identity("program:local", "A program on this machine", "program")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SignIn:
    """The sign-in options of `sqa serve`. `*_from` name a claim or a header."""

    owners: Sequence[str] = ()
    public_url: str | None = None
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_scopes: Sequence[str] = ()
    trusted_proxies: Sequence[str] = ()
    user_from: str | None = None
    groups_from: str | None = None
    role_from: str | None = None
    site_from: str | None = None

    @property
    def is_on(self) -> bool:
        return bool(self.oidc_issuer or self.trusted_proxies)

    @property
    def networks(self) -> list[IPv4Network | IPv6Network]:
        return [ip_network(each, strict=False) for each in self.trusted_proxies]

    def require_safe(self, host: str) -> None:
        """Raise InputError unless it is safe to listen on `host` with these options."""
        if not self.is_on:
            if not is_loopback(host):
                raise InputError(
                    f"on {host} other machines can reach the server, so it needs sign-in: give "
                    "--oidc-issuer or --trusted-proxy (see docs/rollout.md)"
                )
            if any(vars(self).values()):
                raise InputError("the sign-in options need --oidc-issuer or --trusted-proxy")
            return
        if self.oidc_issuer and self.trusted_proxies:
            raise InputError("give --oidc-issuer or --trusted-proxy, not both")
        if not self.owners:
            raise InputError("with sign-in, give --owner: the address or group of the rules' owner")
        if not self.public_url:
            raise InputError("with sign-in, give --public-url: the address that people open")
        _require_https("--public-url", self.public_url)
        if (parts := urlsplit(self.public_url)).path.strip("/") or parts.query or parts.username:
            raise InputError("--public-url takes only a host, such as https://rules.example.com")
        if self.oidc_issuer:
            _require_https("--oidc-issuer", self.oidc_issuer)
            if not self.oidc_client_id:
                raise InputError("--oidc-issuer needs --oidc-client-id")
        try:
            networks = self.networks
        except ValueError as error:
            raise InputError(f"--trusted-proxy: {error}") from None
        if any(each.prefixlen == 0 for each in networks):
            raise InputError("--trusted-proxy for every address would let anyone be anyone")

    def is_owner(self, identity: Identity) -> bool:
        if identity.kind != "person":
            return identity.kind == "visitor"
        return not set(folded(self.owners)).isdisjoint(identity.groups)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _require_https(option: str, url: str) -> None:
    parts = urlsplit(url)
    is_local = parts.scheme == "http" and is_loopback(parts.hostname or "")
    if not (is_local or (parts.scheme == "https" and parts.hostname)):
        raise InputError(f"{option} must start with https://")


def key_in(request: Request) -> str | None:
    """Return the request's API key. Other bearer tokens, such as a client's dummy, are ignored."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    is_ours = scheme.lower() == "bearer" and token.strip().startswith(people.KEY_PREFIX)
    return token.strip() if is_ours else None


def identify(request: Request, options: SignIn, database: Database) -> Identity | None:
    """Return who sent the request, or None if they have not signed in."""
    is_api = request.url.path.startswith("/v1/")
    if is_api and (key := key_in(request)):
        return people.identity_of(database, key)
    if is_api:  # a proxy lets programs through unchecked, so its headers do not count here
        return None if options.is_on else _LOCAL_PROGRAM
    if options.trusted_proxies:
        return _from_proxy(request, options)
    if options.oidc_issuer:
        token = request.session.get("token")
        return people.identity_of(database, token) if token else None
    if "visitor" not in request.session:
        request.session["visitor"] = secrets.token_hex(12)
    visitor = request.session["visitor"]
    return Identity(f"visitor:{visitor}", f"Visitor {visitor[:6]}", "visitor")


def _from_proxy(request: Request, options: SignIn) -> Identity | None:
    """Only the headers that are named are read, as a proxy may pass on a client's other ones."""
    peer = ip_address(request.client.host) if request.client else None
    peer = getattr(peer, "ipv4_mapped", None) or peer
    if peer is None or not any(peer in network for network in options.networks):
        return None
    user = options.user_from or "X-Forwarded-User"
    said = {}
    for name in filter(None, (user, options.groups_from, options.role_from, options.site_from)):
        values = request.headers.getlist(name)
        if len(values) > 1 and name != options.groups_from:
            return None  # the proxy has added its own header to the client's
        said[name] = ", ".join(values).encode("latin-1").decode(errors="replace").strip()
    name = said[user]
    groups = names_in(said.get(options.groups_from or "", ""))
    return (
        _identity(f"proxy:{name.casefold()}", name, [name, *groups], said, options)
        if name
        else None
    )


def _identity(
    key: str, name: str, groups: Sequence[str], said: Mapping[str, Any], options: SignIn
) -> Identity:
    role, site = (
        " ".join(_texts(said.get(source))[:1])[: people.LONGEST_NAME] if source else None
        for source in (options.role_from, options.site_from)
    )
    return Identity(key, name, "person", folded(groups), role, site)


def _from_claims(claims: Mapping[str, Any], options: SignIn) -> Identity:
    claim = options.user_from or "email"
    # An address that the provider has not verified could be anyone's.
    is_unverified = claim == "email" and str(claims.get("email_verified")).lower() == "false"
    own = [] if is_unverified else _texts(claims.get(claim))[:1]
    groups = _texts(claims.get(options.groups_from or "groups"))
    key = f"oidc:{options.oidc_issuer} {claims['sub']}"
    return _identity(key, own[0] if own else claims["sub"], [*own, *groups], claims, options)


def _texts(claim: Any) -> list[str]:
    return [str(each) for each in (claim if isinstance(claim, list) else [claim]) if each]


def oidc_routes(options: SignIn, database: Database) -> APIRouter:
    """Return the routes of the authorisation code flow, with PKCE."""
    from authlib.integrations.starlette_client import OAuth

    assert options.oidc_issuer and options.public_url
    provider = OAuth().register(
        "provider",
        client_id=options.oidc_client_id,
        client_secret=os.environ.get(SECRET_VARIABLE),
        server_metadata_url=f"{options.oidc_issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(["openid", "email", "profile", *options.oidc_scopes]),
            "code_challenge_method": "S256",
        },
    )
    callback, router = f"{options.public_url.rstrip('/')}/auth/callback", APIRouter(prefix="/auth")

    def failed(error: Exception, status: int) -> HTTPException:
        log.warning("sign-in failed: %s: %s", type(error).__name__, ascii(str(error))[:200])
        return HTTPException(status, "Signing in did not work. Go to the start page and try again.")

    @router.get("/start")
    async def start(request: Request) -> Response:
        try:
            return await provider.authorize_redirect(request, callback)
        except Exception as error:
            raise failed(error, 502) from None

    @router.get("/callback")
    async def finish(request: Request) -> Response:
        try:
            token = await provider.authorize_access_token(request)
            claims = dict(token["userinfo"])
            # Some providers put the address and the groups only here.
            if "userinfo_endpoint" in provider.server_metadata:
                more = await provider.userinfo(token=token)
                claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
        except Exception as error:
            raise failed(error, 401) from None
        target = request.session.get("next", "/")
        request.session.clear()
        identity = _from_claims(claims, options)
        request.session["token"] = await run_in_threadpool(people.issue_token, database, identity)
        return RedirectResponse(target, 303)

    return router
