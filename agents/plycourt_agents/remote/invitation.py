"""Where a referee is, as people are told it: a link that may hold a token after its `#`."""

import os
import ssl
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import shorten
from plycourt_protocol.wire.messages import TOKEN_VARIABLE

SCHEMES = {"ws": "ws", "http": "ws", "wss": "wss", "https": "wss"}
DEFAULT_PORT = 8765
MAX_TOKEN_LENGTH = 200


class RefereeLink(NamedTuple):
    """An invitation that has been read: where the referee is, and how to get in."""

    url: str
    """The address of the websocket. It holds no secret, so it may be shown."""
    token: str | None = None
    code: str | None = None
    """The code of a friend's challenge, if the link is to one."""
    tls: ssl.SSLContext | None = None


def link_to(url: str, **secrets: str | None) -> str:
    """Add secrets such as a token to a URL. They go after `#`, which a browser never sends."""
    fragment = urlencode({name: value for name, value in secrets.items() if value})
    return f"{url.removesuffix('/')}/#{fragment}" if fragment else url


def read_invitation(text: str, ca: Path | None = None) -> RefereeLink:
    """Read a ws, wss, http or https link, or `host:port`. Raises `InputError`.

    A link with no token takes the one in the environment. `ca` is a private certificate to trust.
    """
    address, _, fragment = text.strip().strip("'\"<>").partition("#")
    url = _websocket_url(address, secure=ca is not None)
    secrets = dict(parse_qsl(fragment))
    token = (
        secrets.get("token")
        or secrets.get("seat")
        or os.environ.get(TOKEN_VARIABLE, "").strip()
        or None
    )
    if token and (len(token) > MAX_TOKEN_LENGTH or not token.isprintable()):
        raise InputError("that is no token; copy the invitation again")
    if ca is not None and not url.startswith("wss:"):
        raise InputError(f"--ca is for wss:// and https:// addresses, and {url} has no TLS")
    return RefereeLink(url, token, secrets.get("join"), None if ca is None else _trusting(ca))


def _websocket_url(address: str, *, secure: bool) -> str:
    bare = "://" not in address
    try:
        parts = urlsplit(f"{'wss' if secure else 'ws'}://{address}" if bare else address)
        port = f":{DEFAULT_PORT}" if parts.port is None and bare else ""
        if parts.scheme in SCHEMES and parts.hostname and not set(parts.netloc) & set(" @"):
            path = parts.path if parts.path.strip("/") else ""  # a proxy minds a path's last slash
            return f"{SCHEMES[parts.scheme]}://{parts.netloc}{port}{path}"
    except ValueError:
        pass
    shown = shorten(address.partition("?")[0], 100)
    raise InputError(
        f'"{shown}" is no address; give the invitation that the server printed, '
        f"or HOST:PORT like 127.0.0.1:{DEFAULT_PORT}"
    )


def _trusting(ca: Path) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca)
    except ssl.SSLError:
        raise InputError(f"--ca: {ca} holds no PEM certificate") from None
    except OSError as error:
        raise InputError(f"--ca: cannot read {ca}: {error.strerror}") from None
