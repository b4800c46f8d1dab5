"""Middleware for every request: refuse those that another site forged, and set the protective headers."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.web.problems import problem_document

MAX_BODY_BYTES = 8_000_000
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    # Not no-referrer, which would also blank the Origin header that plain http depends on.
    "Referrer-Policy": "same-origin",
}


def is_cross_site(headers: Headers) -> bool:
    if site := headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    # Browsers send no Sec-Fetch-Site over plain http. With no Origin either, this is not a browser.
    origin = headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != headers.get("host")


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        too_large = False

        async def send_guarded(message: Message) -> None:
            nonlocal too_large
            if message["type"] == "http.response.start":
                too_large = message["status"] == 413
                headers = MutableHeaders(scope=message)
                headers.update(HEADERS)
                headers.setdefault("Cache-Control", "no-cache" if scope["path"].startswith("/static/") else "no-store")
            if not too_large:
                await send(message)

        if scope["method"] not in ("GET", "HEAD", "OPTIONS") and is_cross_site(Headers(scope=scope)):
            refusal = problem_document(403, "This request came from another site, so it was refused.")
            return await refusal(scope, receive, send_guarded)
        await self.app(scope, receive, send_guarded)
        if too_large:
            # Starlette's own refusal is plain text, and does not say what the limit is.
            upload_mb = scope["app"].state.context.settings.max_upload_mb
            detail = f"Too large: a file may be {upload_mb:,} MB, and any other request {MAX_BODY_BYTES // 10**6} MB."
            await problem_document(413, detail)(scope, receive, send)
        return None
