"""Serving the page. A path is only ever looked up among the package's own files."""

from http import HTTPStatus
from pathlib import PurePosixPath

from websockets.datastructures import Headers
from websockets.http11 import Response

from plycourt_server.web.assets import static_files

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'"
)
MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}


def page_at(raw_path: str) -> Response | None:
    """The response that serves one of the page's files, or None if the path names none."""
    name = raw_path.partition("?")[0].removeprefix("/") or "index.html"
    if (text := static_files().get(name)) is None:
        return None
    body = text.encode()
    headers = {
        "Connection": "close",
        "Content-Type": f"{MEDIA_TYPES[PurePosixPath(name).suffix]}; charset=utf-8",
        "Content-Length": str(len(body)),
        "Content-Security-Policy": POLICY,
        "X-Content-Type-Options": "nosniff",
        "Referrer-Policy": "no-referrer",
        "Cache-Control": "no-cache",
    }
    return Response(HTTPStatus.OK.value, HTTPStatus.OK.phrase, Headers(headers), body)
