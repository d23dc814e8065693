"""What a league's results file stores of it: its students, their versions and its rules."""

from pathlib import Path

from msgspec import Struct, field

from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted
from plycourt_server.model.config import Plan, RunConfig


class Member(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A student of a league."""

    name: str
    id: str | None = None
    link_hash: str
    """The hash of the token in their private link. The token itself is never stored."""
    playing: str | None = None
    """The name of the version that plays for them."""


class Version(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One submission. Unless it has a `problem`, the run has an entrant of this name."""

    name: str
    member: str
    number: int
    submitted: str
    """When it was handed in, in ISO 8601."""
    content: str = ""
    """A digest of its files' bytes, whatever they are called."""
    problem: str | None = None
    """Why it failed its check, if it did."""
    withdrawn: bool = False


class League(Plan, frozen=True, kw_only=True, tag="league"):
    """The plan of a league, in which each student's latest bot plays the others and the staff.

    Unlike other plans, it changes while the run goes on. `Membership` makes those changes.
    """

    staff: tuple[str, ...]
    """The names of the organiser's own agents. The first is the anchor, which is rated 0."""
    members: tuple[Member, ...] = ()
    versions: tuple[Version, ...] = ()
    versions_a_day: int
    deadline: str | None = None
    """When submissions close, in ISO 8601 with its offset from UTC."""
    spectator_token: str
    served: dict[str, str | int] = field(default_factory=dict)
    """The flags of its last start that say where it listens and how many games it plays."""

    title = "league"
    shows_seed = False
    admits_hand_ins = True
    can_keep_changed = False

    def headline(self, config: RunConfig, games: int, scheduled: int | None) -> str:
        """Count the students and the games. A league has no set number of games."""
        students = counted(len(self.members), "student")
        return f"{config.title}: {students}, {counted(games, 'game')}, {config.limits}"

    def check_resume(self, config: RunConfig, path: Path) -> None:
        """Refuse `resume`, since a league is carried on by its own command."""
        command = f"plycourt league {shell.quote(path)}"
        raise InputError(f"{path} holds a league; to carry it on: {command}")

    @property
    def playing(self) -> list[str]:
        """The names of the entrants that are in play: the staff, and each student's version."""
        return [*self.staff, *(member.playing for member in self.members if member.playing)]
