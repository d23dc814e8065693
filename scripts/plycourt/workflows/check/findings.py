"""What one check found."""

from typing import Literal, NamedTuple

from plycourt_protocol.wire.records import Fault, Reason

Grade = Literal["ok", "note", "warn", "FAIL"]


class Finding(NamedTuple):
    grade: Grade
    title: str
    detail: str = ""
    evidence: str = ""
    """A board, or what the agent printed."""
    reason: Reason | None = None
    """What the referee ruled, if it would have been a forfeit."""


def forfeit(title: str, fault: Fault) -> Finding:
    """The failure for something that would have cost the agent a game."""
    detail = f"{fault.reason}: {fault.detail}"
    return Finding("FAIL", title, detail, (fault.output or "").strip(), fault.reason)
