"""`plycourt submit`: hand in a bot to a league."""

from pathlib import Path

from plycourt.terminal import say
from plycourt.workflows.league.submitting import hand_in
from plycourt_agents.remote.invitation import read_invitation
from plycourt_protocol.common.text import printable


def run(link: str, path: Path, /, *, ca: Path | None = None) -> int:
    """Hand in a bot to a league. The exit status is 0 once it is checked and stored, and else 1.

    Args:
        link: Your private link. Its token may be in PLYCOURT_TOKEN instead.
        path: A Python file, which takes its helpers along; a notebook; a folder; or a zip file.
        ca: A PEM certificate to trust, for a server whose own is private.
    """
    outcome = hand_in(
        read_invitation(link, ca),
        path,
        on_welcome=lambda student: say(f"Handing in {path} as {student}."),
        on_arrival=lambda: say("It has arrived, and is being checked."),
    )
    if outcome.output.strip():
        print(printable(outcome.output.rstrip(), keep="\n\t"))
    print(printable(f"{outcome.message[:1].upper()}{outcome.message[1:]}."))
    return 0 if outcome.accepted else 1
