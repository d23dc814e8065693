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
    """Where to listen. Port 0 is any free one."""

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
        address = _ip_address(self.host)
        return address.is_loopback if address else self.host == "localhost"

    @property
    def is_local(self) -> bool:
        """Whether it is for this machine alone. A public name on loopback means a proxy."""
        return self.is_loopback and not self.public_name

    @property
    def shown_host(self) -> str:
        address = _ip_address(self.host)
        if self._public or (address and address.is_unspecified):
            return self._public["host"] if self._public else socket.gethostname()
        return f"[{self.host}]" if ":" in self.host else self.host

    def shown_url(self, own_port: int) -> str:
        """The page's. A path ends in a slash, without which its files would not be found."""
        secure, port, path = "s" * bool(self.tls), f":{own_port}", ""
        if public := self._public:
            if public["secure"] is not None:
                secure, port = public["secure"].lower(), ""
            port, path = public["port"] or port, public["path"] and f"{public['path']}/"
        return f"http{secure}://{self.shown_host}{port}{path}"

    def answers_to(self, host: str) -> bool:
        """A stranger's domain can be made to resolve to us; a bare address cannot."""
        name = _name_in(f"//{host}")
        return name in ("localhost", self.shown_host.lower()) or _ip_address(name) is not None

    def is_own_page(self, origin: str, host: str) -> bool:
        """A proxy may rewrite `host`, but the browser's `origin` is always what its user sees."""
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
