"""`sonaccord serve` and `sonaccord demo`."""

import socket
import ssl
from typing import Any

import uvicorn
from filelock import FileLock, Timeout
from pydantic import ValidationError

from app.accounts.links import make_link
from app.accounts.service import has_admin
from app.context import Context
from app.errors import Problem, describe_invalid
from app.main import create_app
from app.settings import Settings
from app.web.addresses import is_local, server_urls


class _Server(uvicorn.Server):
    greeting = ""

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            print(self.greeting, flush=True)


def run_server(options: dict[str, Any], *, demo: bool) -> None:
    try:
        settings = Settings(**options)
    except ValidationError as error:
        raise Problem(describe_invalid(error.errors())) from None
    _check_tls(settings)
    settings.data.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        lock = FileLock(settings.data / "server.lock").acquire(blocking=False)
    except Timeout:
        raise Problem(f"{settings.data}: another server is already using this data folder.") from None
    with lock, _listen(settings) as listener:
        context = Context.open(settings)
        greeting = _greeting(context, demo=demo)
        config = uvicorn.Config(
            create_app(context),
            log_level="warning",
            access_log=False,  # Its lines would hold the secrets in one-time links.
            ssl_certfile=settings.tls_cert,
            ssl_keyfile=settings.tls_key,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=5,
        )
        server = _Server(config)
        server.greeting = greeting
        server.run([listener])


def _check_tls(settings: Settings) -> None:
    if settings.tls_key and not settings.tls_cert:
        raise Problem("--tls-key needs --tls-cert.")
    if settings.tls_cert:
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(settings.tls_cert, settings.tls_key)
        except OSError as error:
            raise Problem(f"{settings.tls_cert}: not a PEM certificate with a matching key ({error}).") from None


def _listen(settings: Settings) -> socket.socket:
    """Before anything else, so that a port in use fails at once."""
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family)
    except OSError as error:
        raise Problem(f"Cannot listen on {settings.host} port {settings.port}: {error.strerror}.") from None


def _greeting(context: Context, *, demo: bool) -> str:
    url, *others = server_urls(context.settings)
    lines = [f"Sonaccord is ready at {url}", *(f"  and at {other}" for other in others)]
    if is_local(url):
        lines.append("Only this computer can reach it. For tablets, start it with --host 0.0.0.0.")
    with context.session() as session:
        if not has_admin(session):
            lines += [
                "",
                "Open this link to become the admin. It works once:",
                f"  {url}{make_link(session, 'admin', days=7)}",
            ]
            session.commit()
    if demo:
        from app.demo.access import ensure_demo

        lines += ["", *ensure_demo(context).instructions(url)]
    return "\n".join(lines)
