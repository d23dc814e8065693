"""Everything that decides which games a run plays. The results file holds it, for `resume`."""

from typing import Any

from msgspec import Struct, convert, field

from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import Entrant

MAX_ENTRANTS = 1000
"""In one run. A league counts its students and their versions apart."""


class _Plan(Struct, frozen=True, tag_field="format"):
    pass


class RoundRobin(_Plan, frozen=True, tag="round-robin"):
    """Everyone meets everyone."""


class Gauntlet(_Plan, frozen=True, tag="gauntlet"):
    """Everyone else meets each of the staff."""

    staff: tuple[str, ...]


class Swiss(_Plan, frozen=True, tag="swiss"):
    """In each round, everyone meets one new opponent with a like score."""


class Sequential(_Plan, frozen=True, tag="sequential"):
    """Two entrants play until a sequential test decides, or the openings run out."""

    elo0: float
    elo1: float
    alpha: float
    beta: float


class SweepEntry(Struct, frozen=True):
    """One agent under one of several limits."""

    entrant: str
    agent: str
    limit: str
    amount: float


class Sweep(_Plan, frozen=True, tag="ladder"):
    """A round robin in which every agent enters once for each value of one limit."""

    varied: str
    entries: tuple[SweepEntry, ...] = field(name="rungs")


class Range(Struct, frozen=True):
    """A number to tune. If `start` is an int, so are all of its values."""

    name: str
    low: int | float
    high: int | float
    start: int | float


class Tuning(_Plan, frozen=True, tag="tuning"):
    """One entrant plays itself under changing values; then the best meet those it started with."""

    agent: str
    """Its spec as the user wrote it, less any setting of these numbers."""
    ranges: tuple[Range, ...]
    pairs: int
    openings: int
    """How many of the run's are for tuning. The rest are kept for the test."""
    test: Sequential
    test_pairs: int
    reach: float
    pace: float
    """These two are the optimiser's, and are saved since every game's values follow from them."""


class Member(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A student of a league."""

    name: str
    id: str | None = None
    link_hash: str
    playing: str | None = None
    """The name of the version that plays for them."""


class Version(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One submission. Unless it has a `problem`, the run has an entrant of this name."""

    name: str
    member: str
    number: int
    submitted: str
    """When, in ISO 8601."""
    content: str = ""
    """A digest of its files' bytes, whatever they are called."""
    problem: str | None = None
    withdrawn: bool = False


class League(_Plan, frozen=True, kw_only=True, tag="league"):
    """Students' latest versions play one another and the staff, for as long as it teaches much."""

    staff: tuple[str, ...]
    """The first is rated 0."""
    members: tuple[Member, ...] = ()
    versions: tuple[Version, ...] = ()
    versions_a_day: int
    deadline: str | None = None
    """In ISO 8601, with its offset."""
    spectator_token: str
    served: dict[str, str | int] = {}
    """The flags of its last start that say where it listens and how many games it plays."""

    @property
    def playing(self) -> list[str]:
        return [*self.staff, *(member.playing for member in self.members if member.playing)]


class Casual(_Plan, frozen=True, tag="casual"):
    """No schedule: the file collects games as they are played, and cannot be resumed."""


Plan = RoundRobin | Gauntlet | Swiss | Sequential | Sweep | Tuning | League | Casual


class RunConfig(Struct, frozen=True, kw_only=True):
    """With the entrants' versions, it decides every game of a run. Fields added need a default."""

    game: str
    """Empty for a standing server, where each game names its own."""
    entrants: tuple[Entrant, ...]
    plan: Plan
    openings: tuple[tuple[str, ...], ...] = ((),)
    rounds: int = 1
    seed: int = 0
    limits: Limits = Limits()
    """The run's own, for an entrant that is added later."""
    sandbox: bool = False
    """Likewise. Each entrant says whether it is sandboxed itself."""
    shared: str | None = None
    """Likewise, the digest of the files that `--share` has named."""
    game_digest: str | None = None
    """Names the version of the game's own file, if it has one, as an entrant's digest does."""
    game_folder: str | None = None
    format_1_entrants: int = 0
    """How many of the entrants began the run in format 1, which seeded a game by its place."""

    @property
    def digests(self) -> set[str]:
        """Those of every version that the run needs."""
        own = {digest for digest in (self.game_digest, self.shared) if digest}
        return own.union(*(entrant.digests for entrant in self.entrants))

    @property
    def staff(self) -> tuple[str, ...]:
        """The names of the organiser's own agents, whom the others are measured against."""
        return self.plan.staff if isinstance(self.plan, Gauntlet | League) else ()

    @property
    def format(self) -> str:
        return str(self.plan.__struct_config__.tag)

    @property
    def title(self) -> str:
        kind = {"sequential": "match", "casual": "casual games"}.get(self.format, self.format)
        return f"{self.game} {kind.replace('-', ' ')}".strip()


def config_from_fields(fields: dict[str, Any]) -> RunConfig:
    """Build a configuration from its stored JSON. Raises `ValueError` if that is damaged."""
    return convert(fields, RunConfig)
