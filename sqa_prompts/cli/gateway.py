"""`sqa gateway`."""

import socket
import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from rcd_io.errors import InputError


def gateway(
    base_url: Annotated[
        str,
        Option("--base-url", metavar="URL", help="The OpenAI-compatible endpoint to stand before."),
    ],
    host: Annotated[
        str, Option("--host", metavar="HOST", help="The address to listen on.")
    ] = "127.0.0.1",
    port: Annotated[
        int, Option("--port", metavar="N", min=0, max=65535, help="The port to listen on.")
    ] = 8081,
    context_pattern: Annotated[
        str | None,
        Option(
            "--context-pattern",
            metavar="REGEX",
            envvar="SQA_CONTEXT_PATTERN",
            help="What marks the context in your own prompts, as in '<rules>(.*?)</rules>'.",
        ),
    ] = None,
    words: Annotated[
        list[Path] | None,
        Option(
            "--words",
            metavar="FILE",
            envvar="SQA_WORDS",
            help="Your own word lists, added to the built-in ones.",
        ),
    ] = None,
    workers: Annotated[
        int | None,
        Option(
            "--workers",
            metavar="N",
            min=1,
            help="Processes that read rules and check answers. Default: one a core, up to 4.",
        ),
    ] = None,
) -> None:
    """Guard the chat requests that carry retrieved rules, and pass all others through.

    Give your chat client the gateway's address in place of the endpoint's. It keeps its own key.

    \b
    Example:
      sqa gateway --base-url http://127.0.0.1:8000/v1
    """
    import uvicorn

    from sqa_prompts.forces import Lexicon
    from sqa_prompts.gateway.pool import Pool
    from sqa_prompts.gateway.proxy import create_app

    Lexicon.load(*words or ())
    app = create_app(base_url, Pool(workers, words or ()), context_pattern)
    family, name = (socket.AF_INET6, f"[{host}]") if ":" in host else (socket.AF_INET, host)
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"cannot listen on {name}:{port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    print(f"The gateway is at http://{name}:{listener.getsockname()[1]}/v1", file=sys.stderr)
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,  # an address can hold a key
        server_header=False,  # the endpoint's own headers are passed on
        date_header=False,
        ws="none",
        lifespan="on",
    )
    uvicorn.Server(config).run([listener])
