"""Put the parts together, and run the server."""

import hashlib
import logging
import socket
import sqlite3
import sys
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import Future
from contextlib import asynccontextmanager
from pathlib import Path
from threading import Event, Thread

import uvicorn
from fastapi import FastAPI, HTTPException, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from limits.storage import MemoryStorage
from limits.strategies import FixedWindowRateLimiter
from starlette.exceptions import HTTPException as RoutingError
from starlette.middleware.sessions import SessionMiddleware

from rcd_io.errors import InputError
from sqa_prompts.endpoints import EndpointSpec
from sqa_prompts.forces import Lexicon
from sqa_prompts.serve import api, owner_documents, owner_review, pages
from sqa_prompts.serve.database import Database
from sqa_prompts.serve.desk import Desk
from sqa_prompts.serve.gate import Gate
from sqa_prompts.serve.library import Library
from sqa_prompts.serve.sign_in import SignIn, oidc_routes
from sqa_prompts.serve.site import Site, not_found, refusal

_COOKIE_SECONDS = 400 * 86_400  # the longest that browsers allow; a sign-in ends long before
_SHUTDOWN_SECONDS = 3

log = logging.getLogger(__name__)


def open_site(
    docs: Sequence[Path],
    data: Path,
    endpoint: EndpointSpec,
    *,
    sign_in: SignIn | None = None,
    lexicon: Lexicon | None = None,
    title: str = "Rulebook",
    meaning: bool = True,
    queue: int = 100,
) -> Site:
    for path in docs:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
    database = Database(data)
    try:
        library = Library(database, docs, lexicon or Lexicon.load())
        desk = Desk(database, library, endpoint, meaning, queue)
    except BaseException:
        database.close()
        raise
    limiter = FixedWindowRateLimiter(MemoryStorage())
    return Site(title, database, library, desk, sign_in or SignIn(), limiter)


def make_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        stopped = Event()
        Thread(target=site.library.watch, args=(stopped,), daemon=True).start()
        site.desk.start()
        yield
        stopped.set()
        site.database.close()  # first, so that a call that is cut off is not saved as an answer
        site.desk.stop()

    async def health() -> Response:
        """200 also while the model's server is down, since the rules are still shown."""
        if not site.desk.is_ready:
            return JSONResponse({"status": "starting"}, 503)
        return JSONResponse({"status": "ok", "model": "failing" if site.desk.problem else "ok"})

    async def refuse(request: Request, error: Exception) -> Response:
        return refusal(request, site, _as_http_error(error))

    app = FastAPI(lifespan=lifespan, openapi_url=None, redirect_slashes=False)
    app.state.site = site
    app.add_api_route("/health", health)
    for router in (
        pages.router,
        pages.sources,
        owner_documents.router,
        owner_review.router,
        api.router,
    ):
        app.include_router(router)
    app.include_router(pages.sources, prefix="/owner")
    if site.sign_in.oidc_issuer:
        app.include_router(oidc_routes(site.sign_in, site.database))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for kind in (
        RoutingError,
        RequestValidationError,
        InputError,
        OSError,
        sqlite3.OperationalError,
    ):
        app.add_exception_handler(kind, refuse)
    app.add_middleware(Gate, site=site)
    secret, is_https = site.database.secret, (site.sign_in.public_url or "").startswith("https")
    # Servers on one host share their cookies, so each needs a name of its own.
    cookie = f"sqa-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"
    app.add_middleware(
        SessionMiddleware,
        secret_key=secret,
        session_cookie=f"__Host-{cookie}" if is_https else cookie,
        max_age=_COOKIE_SECONDS,
        https_only=is_https,
    )
    return app


def _as_http_error(error: Exception) -> RoutingError:
    if isinstance(error, RoutingError):
        return not_found() if error.detail == "Not Found" else error
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if first["loc"][0] == "path":
            return not_found()
        where = ".".join(map(str, first["loc"][1:])) if first["type"] != "json_invalid" else ""
        return HTTPException(400, f"{where or 'The body'}: {first['msg']}.")
    if isinstance(error, InputError):
        return HTTPException(400, str(error))
    log.error("the data folder cannot be used: %s", error)
    return HTTPException(
        507, "Nothing was saved: the server's disk may be full. Tell its operator."
    )


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise InputError(f"cannot listen on {host}, port {port}: {error.strerror}") from None


def server_for(site: Site) -> uvicorn.Server:
    # The peer's own address is needed, to tell a trusted proxy from those who claim to be one.
    config = uvicorn.Config(
        make_app(site),
        proxy_headers=False,
        log_config=None,
        access_log=False,
        server_header=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config)


def run(site: Site, listener: socket.socket) -> None:
    host, port = listener.getsockname()[:2]
    address = site.sign_in.public_url or f"http://{f'[{host}]' if ':' in host else host}:{port}"

    server = server_for(site)

    def announce(started: Future[None]) -> None:
        if started.exception():
            server.should_exit = True
        else:
            print(f"Ready: open {address}", file=sys.stderr, flush=True)

    print(f"Starting at {address}, with the data in {site.database.folder}", file=sys.stderr)
    site.desk.started.add_done_callback(announce)
    server.run([listener])
    if site.desk.started.done():
        site.desk.started.result()  # raises why the models could not be loaded
