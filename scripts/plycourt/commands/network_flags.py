"""The flags that open a referee to other machines, and the invitations that it then prints."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cyclopts import Parameter

from plycourt.terminal import say, warn
from plycourt_agents.client.invitation import link_to
from plycourt_protocol import shell
from plycourt_protocol.errors import InputError
from plycourt_server.hosting.admission import Admission, load_certificate
from plycourt_server.hosting.page import page_at
from plycourt_server.hosting.server import JOIN_SECONDS, Hosting
from plycourt_server.network.address import MAX_CONNECTIONS, Address
from plycourt_server.network.listener import Listener


@Parameter(name="*", group="Network")
@dataclass(frozen=True, kw_only=True)
class NetworkFlags:
    web: bool = False
    """Serve a page that shows the games live. `serve` always does."""
    host: str | None = None
    """The address to listen on; 127.0.0.1 unless given. Beyond loopback, tokens are required."""
    port: int | None = None
    """The port to listen on; 0 is any free one."""
    public_name: str | None = None
    """The name that others reach this machine by, or a proxy's address like https://NAME. It turns
    tokens on."""
    certificate: Path | None = None
    """A PEM certificate, which turns on TLS."""
    key: Path | None = None
    """Its private key, if that is a separate file."""
    max_connections: int = MAX_CONNECTIONS
    """Clients at once; more are refused."""

    def hosting(self, usual_port: int = 0, join_seconds: float = JOIN_SECONDS) -> Hosting:
        """Binds the port at once. Raises `InputError`."""
        listener = Listener(self._address(usual_port))
        announce = partial(print_invitations, page=self.web)
        return Hosting(listener, announce, page_at if self.web else None, join_seconds)

    def _address(self, usual_port: int) -> Address:
        if self.key and not self.certificate:
            raise InputError("--key needs --certificate")
        if not 1 <= self.max_connections <= 100_000:
            raise InputError(f"--max-connections: {self.max_connections} is not from 1 to 100,000")
        return Address(
            host=self.host or "127.0.0.1",
            port=usual_port if self.port is None else self.port,
            tls=load_certificate(self.certificate, self.key) if self.certificate else None,
            public_name=self.public_name,
            max_connections=self.max_connections,
        )


NO_NETWORK = NetworkFlags()


def print_page_links(admission: Admission) -> None:
    page = admission.listener.page_url
    say(f"In a browser: {link_to(page, token=admission.guest_token)}")
    say(f"As the organiser: {link_to(page, token=admission.organiser_token)}")


def print_invitations(admission: Admission, seats: dict[str, str], *, page: bool = False) -> None:
    def invitation(token: str | None) -> str:
        return shell.quote(link_to(admission.listener.url, token=token))

    tell_of_the_way_in(admission.listener)
    if page:
        print_page_links(admission)
    say(f"To watch: plycourt watch {invitation(admission.spectator_token)}")
    if admission.takes_guests:
        say(f"To play: plycourt connect {invitation(admission.guest_token)}")
    for name, token in seats.items():
        say(f"Invitation for {name}: plycourt connect {invitation(token)}")
        if page:
            base = admission.listener.page_url.removesuffix("/")
            say(f"  or in a browser: {base}/#play&seat={token}")
    if seats:
        say("The games begin when every invited player has joined. Add an AGENT to play by bot.")


def tell_of_the_way_in(listener: Listener) -> None:
    address = listener.address
    if address.needs_tokens and not listener.page_url.startswith("https:"):
        warn("without --certificate, anyone on the network path can read the tokens")
    if address.is_loopback and address.public_name:
        say(f"Listening on {address.host} port {listener.port}, for a proxy.")
        if not set(address.public_name) & set(":/"):
            example = f"--public-name https://{address.public_name}"
            warn(f"the links have this port too; for the proxy's own, write {example}")
