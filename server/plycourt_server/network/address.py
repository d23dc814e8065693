"""Where a server listens, and where others find it, which behind a proxy is somewhere else."""

import ipaddress
import re
import socket
import ssl
from dataclasses import dataclass
from urllib.parse import urlsplit

from plycourt_protocol.common.errors import InputError

MAX_CONNECTIONS = 2000

_PUBLIC_NAME = re.compile(
    r"(?:(?:http|ws)(?P<secure>s?)://)?(?P<host>[\w.-]+|\[[\da-f:.]+\])(?P<port>:\d{1,5})?"
    r"(?P<path>(?:/[\w.~%-]+)*)/?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Address:
    """Where a server listens, and by what name others reach it. Port 0 is any free one."""

    host: str = "127.0.0.1"
    port: int = 0
    tls: ssl.SSLContext | None = None
    public_name: str | None = None
    """How others reach it: a name, with a port if that differs too, or a proxy's whole URL."""
    max_connections: int = MAX_CONNECTIONS

    def __post_init__(self) -> None:
        if self.public_name and not self._public:
            raise InputError(
                f'--public-name: "{self.public_name}" is neither a name like lab.example.edu '
                "nor an address like https://lab.example.edu/plycourt"
            )

    @property
    def is_loopback(self) -> bool:
        """Whether the server listens only on this machine's own interface."""
        address = _ip_address(self.host)
        return address.is_loopback if address else self.host == "localhost"

    @property
    def is_local(self) -> bool:
        """Whether only this machine can reach the server.

        That is not so on loopback with a public name, which means that a proxy leads to it.
        """
        return self.is_loopback and not self.public_name

    @property
    def shown_host(self) -> str:
        """The host to put in links: the public name, or else the one that the server listens on."""
        address = _ip_address(self.host)
        if self._public:
            return self._public["host"]
        if address and address.is_unspecified:
            return socket.gethostname()
        return f"[{self.host}]" if ":" in self.host else self.host

    def shown_url(self, own_port: int) -> str:
        """The URL of the page, for links.

        If it has a path, that ends in a slash. Without one, a browser would not find the page's
        files.
        """
        scheme = "https" if self.tls else "http"
        port = f":{own_port}"
        path = ""
        public = self._public
        if public:
            if public["secure"] is not None:  # a whole URL, whose scheme implies its port
                scheme = "https" if public["secure"] else "http"
                port = ""
            port = public["port"] or port
            if public["path"]:
                path = f"{public['path']}/"
        return f"{scheme}://{self.shown_host}{port}{path}"

    def answers_to(self, host: str) -> bool:
        """Whether to serve a request whose `Host` header is `host`.

        Only our own names and bare IP addresses are served. A stranger could make any other domain
        resolve to this machine, and so let a page of theirs talk to the server.
        """
        name = _name_in(f"//{host}")
        return name in ("localhost", self.shown_host.lower()) or _ip_address(name) is not None

    def is_own_page(self, origin: str, host: str) -> bool:
        """Whether a browser's request comes from our own page, going by its `Origin` header.

        A proxy may rewrite `host`, but `origin` is always the address that the browser's user sees.
        """
        is_public = bool(self._public) and _name_in(origin) == self.shown_host.strip("[]").lower()
        return is_public or origin.partition("://")[2].lower() == host.lower()

    @property
    def _public(self) -> re.Match[str] | None:
        return _PUBLIC_NAME.fullmatch((self.public_name or "").strip())


def _name_in(url: str) -> str:
    try:
        return urlsplit(url).hostname or ""
    except ValueError:
        return ""


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
