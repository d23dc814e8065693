"""Who plays, and in which game."""

import hashlib
from pathlib import Path
from typing import Literal, NamedTuple

from msgspec import Struct, structs

from plycourt_protocol.limits import Limits
from plycourt_protocol.records import Side

PYTHON = "{python}"
"""In a command, the interpreter that runs the referee, wherever that is."""

SANDBOX_MEMORY = 10**9
"""For a sandboxed entrant that has no memory limit."""

Platform = Literal["canvas", "moodle", "gradescope", "classroom"]


class Student(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Whose an entrant is. Entrants with one student are versions of that student's bot."""

    name: str
    id: str | None = None
    """As the course's platform has it."""
    platform: Platform | None = None
    late: bool | None = None
    """None where the platform does not say."""
    submitted: str | None = None
    """When, in ISO 8601."""


class Entrant(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One version of an agent, under a name and limits.

    It is all that the server knows of an agent, and plain data, so that it can be stored for
    `resume` and sent to another machine.
    """

    name: str
    limits: Limits
    spec: str = ""
    """How the user wrote it; only ever shown."""
    command: tuple[str, ...] = ()
    """What starts it. Empty for a remote seat, whose player connects by invitation."""
    bridge: tuple[str, ...] = ()
    """Goes before the command of a program that speaks no websocket, and is not metered."""
    folder: str | None = None
    """The user's folder that it entered from."""
    files: tuple[str, ...] = ()
    """The user's files that make it up, relative to `folder`, the main one first."""
    digest: str | None = None
    """Names the version of those files that was captured when it entered."""
    private: bool = False
    """Whether it runs wholly from its copy, and leaves `folder` alone."""
    sandboxed: bool = False
    python: str | None = None
    """The interpreter of its own that it hands over to, which a sandbox must show."""
    problem: str | None = None
    """Why it cannot play, if that was plain when it entered. It forfeits with these words."""
    students: tuple[Student, ...] = ()
    """Who handed it in: several, for a team."""
    download: str | None = None
    """The archive or folder that it was unpacked from. Then `folder` is only its place there."""
    settings: tuple[tuple[str, str], ...] = ()
    """Values for its parameters that `tune` has chosen for one game. They need no new process."""

    @property
    def is_remote(self) -> bool:
        return not self.command

    @property
    def is_folder(self) -> bool:
        """Whether it entered as a whole folder, as opposed to a file and what that needs."""
        return self.command[:1] == (PYTHON,) and self.command[-1].partition(",")[0] == "."

    @property
    def options(self) -> str:
        """What follows a user's file or folder in its command, like `,python=/env/bin/python`."""
        head = "." if self.is_folder else f"./{self.files[0]}" if self.files else None
        return self.command[-1].partition(head)[2] if head and not self.is_program else ""

    @property
    def is_bridged(self) -> bool:
        """Whether it is a program that speaks no websocket, and so plays through a bridge."""
        return bool(self.bridge)

    @property
    def main_file(self) -> Path | None:
        """Where the main one of its user's files was when it entered."""
        return Path(self.folder or "", self.files[0]) if self.files else None

    @property
    def digests(self) -> set[str]:
        """Those of every version that it needs in order to play."""
        return {self.digest} if self.digest else set()

    def from_its_copy(self) -> "Entrant":
        """The same entrant, for a machine that does not have its user's folder."""
        return structs.replace(self, private=True)

    @property
    def is_ours(self) -> bool:
        """Whether it plays through our own client, on this machine."""
        return not (self.is_remote or self.is_program)

    @property
    def has_user_code(self) -> bool:
        return bool(self.files or self.problem) or self.is_program

    @property
    def memory_limit(self) -> int | None:
        return self.limits.memory or (SANDBOX_MEMORY if self.sandboxed else None)

    @property
    def is_program(self) -> bool:
        """Whether it is a user's own command, as opposed to our client with a user's file."""
        return bool(self.command) and self.command[0] != PYTHON


class GameKey(NamedTuple):
    """What tells a game from the others of its run, whoever else has entered and in what order."""

    first: str
    second: str
    opening: tuple[str, ...]
    round: int


Seeds = tuple[int, int]
"""X's and O's: 32 bits each, which every random number generator accepts."""


def seeds_for(run_seed: int, game: GameKey | int | None) -> Seeds:
    """A game outside any schedule has no key, and goes by its number. Never change these values."""
    name = str(game)
    if isinstance(game, GameKey):
        name = "\0".join([game.first, game.second, *game.opening, str(game.round)])
    x, o = (hashlib.blake2b(f"{run_seed}/{name}/{side}".encode(), digest_size=4) for side in "XO")
    return int.from_bytes(x.digest()), int.from_bytes(o.digest())


class Fixture(Struct, frozen=True, kw_only=True):
    """A game to be played, with all that its result may depend on."""

    id: int | None
    """Its number in the results file. None for a question outside any game, and 0 for a game
    that is neither shown nor saved."""
    game: str
    rules: str | None = None
    """A game file's source, for a process that has not opened the file itself."""
    first: Entrant
    second: Entrant
    opening: tuple[str, ...] = ()
    pair: int = 0
    round: int = 1
    seeds: Seeds = (0, 0)
    setup: str | None = None
    only: str | None = None
    """These two are for questions, and mean what they do in a `Turn`."""

    def entrant(self, side: Side) -> Entrant:
        return self.first if side == "X" else self.second
