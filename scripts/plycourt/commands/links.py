"""`plycourt links`: print a running server's links again."""

from plycourt.commands.network_flags import describe_links
from plycourt_protocol.common.errors import PlycourtError
from plycourt_protocol.common.text import printable
from plycourt_server.hosting.own_servers import running_servers


def run() -> None:
    """Print the links of every server that this account is running on this machine.

    A league's students' links are not among them, since a league does not keep those.
    """
    servers = running_servers()
    if not servers:
        raise PlycourtError(
            "this account is running no server on this machine. For somebody else's server, "
            "run this command as the account that started it, or ask them for a link"
        )
    paragraphs = []
    for server in servers:
        heading = f"{server.title} ({server.results}, process {server.pid})"
        paragraphs.append("\n".join(map(printable, [heading, *describe_links(server)])))
    print("\n\n".join(paragraphs))
