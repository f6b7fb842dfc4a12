"""The `sqa serve` command."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rcd_io.errors import InputError
from sqa_prompts.cli import options
from sqa_prompts.cli.options import EndpointOptions

# Someone is waiting, so a server that does not answer is reported soon.
_TIMEOUT, _RETRIES = 90.0, 2


def _sign_in(flag: str, metavar: str, help: str) -> Any:
    return Option(flag, metavar=metavar, help=help, rich_help_panel="Sign-in")


@dataclass(frozen=True)
class SignInOptions:
    """The fields have the same names as those of `SignIn`."""

    owners: Annotated[
        list[str] | None,
        _sign_in(
            "--owner", "NAME", "The address or group of the rules' owner; repeat for several."
        ),
    ] = None
    public_url: Annotated[
        str | None, _sign_in("--public-url", "URL", "The https address that people open.")
    ] = None
    oidc_issuer: Annotated[
        str | None,
        _sign_in(
            "--oidc-issuer",
            "URL",
            "Sign in with this OpenID Connect provider. The client secret is read from "
            "SQA_OIDC_SECRET.",
        ),
    ] = None
    oidc_client_id: Annotated[
        str | None, _sign_in("--oidc-client-id", "ID", "This server's id at the provider.")
    ] = None
    oidc_scopes: Annotated[
        list[str] | None,
        _sign_in("--oidc-scope", "NAME", "A scope besides openid, email and profile."),
    ] = None
    trusted_proxies: Annotated[
        list[str] | None,
        _sign_in(
            "--trusted-proxy",
            "ADDRESS",
            "The address or network of a proxy that signs people in; repeat for several.",
        ),
    ] = None
    user_from: Annotated[
        str | None,
        _sign_in(
            "--user-from",
            "NAME",
            "The claim or header that names the person. Default: email, or X-Forwarded-User.",
        ),
    ] = None
    groups_from: Annotated[
        str | None,
        _sign_in(
            "--groups-from",
            "NAME",
            "The claim or header with their groups. Default: the claim groups, and no header.",
        ),
    ] = None
    role_from: Annotated[
        str | None,
        _sign_in("--role-from", "NAME", "The same for their role. Default: they choose it."),
    ] = None
    site_from: Annotated[
        str | None,
        _sign_in("--site-from", "NAME", "The same for their site. Default: they choose it."),
    ] = None


def serve(
    *,
    more: Annotated[
        list[Path] | None, Argument(metavar="[PATH]...", help="More files or folders.")
    ] = None,
    docs: Annotated[
        list[Path] | None,
        Option(metavar="PATH...", help="Files or folders to answer from. They are watched."),
    ] = None,
    data: Annotated[
        Path | None,
        Option(
            metavar="DIR",
            help="The folder for conversations, uploads and settings. Default: sqa-data.",
        ),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Any but a loopback address needs sign-in.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(metavar="N", min=0, max=65_535, help="The port.")] = 8080,
    title: Annotated[str, Option(metavar="TEXT", help="The name on the pages.")] = "Rulebook",
    queue: Annotated[
        int, Option(metavar="N", min=0, help="How many questions may wait for the model.")
    ] = 100,
    meaning: options.Meaning = True,
    words: options.Words = None,
    endpoint: EndpointOptions,
    signing: SignInOptions,
) -> None:
    """Start a web site where people ask about the rules, and their owner reviews the answers.

    \b
    Examples:
      sqa serve --docs rules/
      sqa serve --docs rules/ --base-url http://127.0.0.1:8000/v1
    """
    from sqa_prompts.forces import Lexicon
    from sqa_prompts.serve.app import listen, open_site, run
    from sqa_prompts.serve.sign_in import SignIn

    sign_in = SignIn(**options.given(**asdict(signing)))
    sign_in.require_safe(host)
    if sign_in.is_on and data is None:
        # In another working directory the default would be empty, and every document open to all.
        raise InputError("with sign-in, give --data: the folder that keeps who may see what")
    if not (docs or more or data):
        raise InputError("give --docs with the rules, or --data to start with none and upload them")
    if endpoint.base_url:
        retries = _RETRIES if endpoint.retries is None else endpoint.retries
        timeout = _TIMEOUT if endpoint.timeout is None else endpoint.timeout
        endpoint = replace(endpoint, timeout=timeout, retries=retries)
    spec, lexicon = endpoint.spec(), Lexicon.load(*words or ())
    with listen(host, port) as listener:
        site = open_site(
            [*(docs or ()), *(more or ())],
            data or Path("sqa-data"),
            spec,
            sign_in=sign_in,
            lexicon=lexicon,
            title=title,
            meaning=meaning,
            queue=queue,
        )
        run(site, listener)
