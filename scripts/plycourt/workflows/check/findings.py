"""What one check found."""

from typing import Literal, NamedTuple

from plycourt_protocol.wire.records import Fault, Reason

Grade = Literal["ok", "note", "warn", "FAIL"]


class Finding(NamedTuple):
    """The result of one check, which is one line of the output. Only a "FAIL" fails the agent."""

    grade: Grade
    title: str
    detail: str = ""
    evidence: str = ""
    """Lines to show below it, such as a board or what the agent printed."""
    reason: Reason | None = None
    """What the referee ruled, if it would have been a forfeit."""


def forfeit(title: str, fault: Fault) -> Finding:
    """Return the failing finding for a fault that would have cost the agent a game."""
    detail = f"{fault.reason}: {fault.detail}"
    return Finding("FAIL", title, detail, (fault.output or "").strip(), fault.reason)
