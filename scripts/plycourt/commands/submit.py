from pathlib import Path

from plycourt.terminal import say
from plycourt.workflows.league.bots import pack
from plycourt_agents.remote.connection import Disconnected, RefereeConnection, join
from plycourt_agents.remote.invitation import read_invitation
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import printable
from plycourt_protocol.wire.messages.league import CHUNK_BYTES, Checked, Chunk, Received, Submit
from plycourt_protocol.wire.messages.playing import Hello

CHECK_SECONDS = 1800.0  # at a deadline, a whole class may be ahead in the queue


def run(link: str, path: Path, /, *, ca: Path | None = None) -> int:
    """Hand in a bot to a league. The exit status is 0 once it is checked and stored, and else 1.

    Args:
        link: Your private link. Its token may be in PLYCOURT_TOKEN instead.
        path: A Python file, which takes its helpers along; a notebook; a folder; or a zip file.
        ca: A PEM certificate to trust, for a server whose own is private.
    """
    invitation = read_invitation(link, ca)
    if invitation.token is None:
        raise InputError("the link has no #token=; give the whole of it, in quotes")
    name, content = pack(path.expanduser())
    hello = Hello(role="submitter", token=invitation.token)
    with join(invitation.url, hello, tls=invitation.tls) as connection:
        say(f"Handing in {path} as {connection.welcome.student}.")
        outcome = _send(connection, name[-200:], content)
    if outcome.output.strip():
        print(printable(outcome.output.rstrip(), keep="\n\t"))
    print(printable(f"{outcome.message[:1].upper()}{outcome.message[1:]}."))
    return 0 if outcome.accepted else 1


def _send(connection: RefereeConnection, name: str, content: bytes) -> Checked:
    connection.send(Submit(file=name, size=len(content)))
    try:
        while (message := connection.receive(CHECK_SECONDS)) is not None:
            if isinstance(message, Checked):
                return message
            if isinstance(message, Received) and message.size < len(content):
                connection.send(Chunk(data=content[message.size : message.size + CHUNK_BYTES]))
            elif isinstance(message, Received):
                say("It has arrived, and is being checked.")
    except (Disconnected, TimeoutError):
        pass
    raise Disconnected("the league gave no answer; submit the same files again, which is harmless")
