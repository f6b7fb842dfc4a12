"""The checks that a request passes before its body is read, and the headers of every response."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import RedirectResponse
from limits import RateLimitItemPerMinute
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sqa_prompts.serve.people import Person, audience_of
from sqa_prompts.serve.sign_in import identify, is_loopback, key_in
from sqa_prompts.serve.site import Site, refusal

BODY_BYTES, UPLOAD_BYTES = 1_000_000, 100_000_000
REQUESTS = RateLimitItemPerMinute(3_000, namespace="requests")  # for each person or address
UPLOADS = RateLimitItemPerMinute(30, namespace="uploads")
_OPEN_PATHS = ("/static/", "/auth/")
_UPLOAD_PATH = "/owner/uploads"
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass
class Gate:
    app: ASGIApp
    site: Site

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return
        request = Request(scope)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                kept = "no-cache" if scope["path"].startswith("/static/") else "no-store"
                MutableHeaders(scope=message).update(_HEADERS | {"Cache-Control": kept})
            await send(message)

        limit = UPLOAD_BYTES if scope["path"] == _UPLOAD_PATH else BODY_BYTES
        app = self.app
        try:
            if scope["path"] != "/health" and not await run_in_threadpool(self._admit, request):
                request.session["next"] = _own_address(request)
                app = RedirectResponse("/auth/start", 303)
            _refuse_above(int(request.headers.get("content-length") or 0), limit)
        except HTTPException as error:
            app = refusal(request, self.site, error)
        await app(scope, _limited(receive, limit), send_with_headers)

    def _admit(self, request: Request) -> bool:
        """Note who is asking, or raise HTTPException. Return False to start a sign-in."""
        site, path = self.site, request.scope["path"]
        self._refuse_other_hosts(request)
        _refuse_other_sites(request, site.sign_in.public_url)
        identity = (
            None if path.startswith(_OPEN_PATHS) else identify(request, site.sign_in, site.database)
        )
        if identity is None:
            if path.startswith("/static/"):
                return True
            site.count(REQUESTS, request.client.host if request.client else "")
            if path.startswith(_OPEN_PATHS):
                return True
            if path.startswith("/v1/"):
                message = "Give a valid API key. The rules' owner makes them, under People."
                raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})
            is_page = request.headers.get("sec-fetch-mode", "navigate") == "navigate"
            if site.sign_in.oidc_issuer and request.method == "GET" and is_page:
                return False
            raise HTTPException(401, "You are not signed in. Go to the start page to sign in.")
        site.count(REQUESTS, identity.id)
        person = Person(
            identity, audience_of(site.database, identity), site.sign_in.is_owner(identity)
        )
        if path.startswith("/owner") and not person.is_owner:
            raise HTTPException(403, "This page is for the rules' owner.")
        if path == _UPLOAD_PATH:
            site.count(UPLOADS, identity.id)
        request.state.person = person
        return True

    def _refuse_other_hosts(self, request: Request) -> None:
        """A web site can point its own name at this machine, and a proxy can open it to all."""
        host = request.headers.get("host", "")
        if not host or not host.isprintable() or set(host) & set("/\\?#@ "):
            raise HTTPException(400, "The request has no valid Host header.")
        if request.scope["path"].startswith("/v1/") and key_in(request):
            return  # the key is checked next, and no other site has it
        options, name = self.site.sign_in, _host_name(f"//{host}")
        if options.is_on:
            # A proxy may put the server's own address in place of the public name.
            own = _host_name(options.public_url or ""), request.scope["server"][0]
            if name not in own and not is_loopback(name):
                raise HTTPException(421, f"This server is at {options.public_url}.")
        elif not is_loopback(name) or {"forwarded", "x-forwarded-for"} & {*request.headers}:
            raise HTTPException(
                403, "Without sign-in, this server is open only to its own machine, as localhost."
            )


def _refuse_other_sites(request: Request, public_url: str | None) -> None:
    """Other web sites may only link to a page. Programs send neither of these headers."""
    headers = request.headers
    if site := headers.get("sec-fetch-site"):
        is_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        is_allowed = site in ("same-origin", "none") or is_link
    else:
        own = None, f"http://{headers['host']}", (public_url or "").rstrip("/") or None
        is_allowed = headers.get("origin") in own
    if not is_allowed:
        raise HTTPException(403, "A request from another web site is refused.")


def _host_name(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _own_address(request: Request) -> str:
    """Return the request's path, in a form that cannot name another host."""
    return "/" + quote(request.scope["path"].lstrip("/"))[:200]


def _refuse_above(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"The request is larger than the limit of {limit // 10**6} MB.")


def _limited(receive: Receive, limit: int) -> Receive:
    """Stop a body that is sent in chunks, once it passes the limit."""
    size = 0

    async def limited() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _refuse_above(size, limit)
        return message

    return limited
