"""Which game comes next. A schedule yields them lazily, from the configuration and past results."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement, count, product

from plycourt_protocol.records import GameResult
from plycourt_server.entrant import Entrant, Fixture
from plycourt_server.tournament.config import RunConfig
from plycourt_server.tournament.openings import Opening

# Entrants are met in blocks of this many, so that the same few processes stay warm for long.
BLOCK = 8

Pairing = tuple[Entrant, Entrant]


class Schedule(ABC):
    """Games come in pairs: one opening, with each entrant moving first once."""

    def __init__(self, config: RunConfig) -> None:
        self.config = config

    @property
    @abstractmethod
    def total(self) -> int:
        """The number of games, or the most there can be."""

    @property
    def decided(self) -> bool:
        """Whether the results so far make the remaining games needless."""
        return False

    @abstractmethod
    def pairs(self) -> Iterator[tuple[Pairing, Opening] | None]:
        """Every pair in order. None means that the next depends on results still to come."""

    def note(self, result: GameResult) -> None:  # noqa: B027
        """Take in a finished game. They come in any order."""

    def fixtures(self) -> Iterator[Fixture | None]:
        numbers = count(1)
        for entry in self.pairs():
            if entry is None:
                yield None
                continue
            pair, ((a, b), opening) = next(numbers), entry
            for game_id, first, second in ((2 * pair - 1, a, b), (2 * pair, b, a)):
                yield Fixture(
                    id=game_id,
                    pair=pair,
                    game=self.config.game,
                    first=first,
                    second=second,
                    opening=opening,
                    run_seed=self.config.seed,
                )


class FixedSchedule(Schedule):
    """One that no result changes."""

    @abstractmethod
    def blocks(self) -> Iterator[list[Pairing]]: ...

    @property
    def total(self) -> int:
        return 2 * self.config.rounds * len(self.config.openings) * sum(map(len, self.blocks()))

    def pairs(self) -> Iterator[tuple[Pairing, Opening]]:
        for _ in range(self.config.rounds):
            for block in self.blocks():
                for opening, pairing in product(self.config.openings, block):
                    yield pairing, opening


class RoundRobinSchedule(FixedSchedule):
    def blocks(self) -> Iterator[list[Pairing]]:
        for ours, theirs in combinations_with_replacement(_split(self.config.entrants), 2):
            yield list(combinations(ours, 2) if ours is theirs else product(ours, theirs))


class GauntletSchedule(FixedSchedule):
    def __init__(self, config: RunConfig, staff: Sequence[str]) -> None:
        super().__init__(config)
        self._staff = [entrant for entrant in config.entrants if entrant.name in staff]
        self._field = [entrant for entrant in config.entrants if entrant.name not in staff]

    def blocks(self) -> Iterator[list[Pairing]]:
        for staff, entrant in product(_split(self._staff), self._field):
            yield [(entrant, opponent) for opponent in staff]


def _split(entrants: Sequence[Entrant]) -> list[Sequence[Entrant]]:
    return [entrants[start : start + BLOCK] for start in range(0, len(entrants), BLOCK)]
