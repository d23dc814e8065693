"""What a study measured. The tables, charts and findings are all made from this."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

from plycourt.workflows.study.design import Design
from plycourt.workflows.study.team import Evaluator
from plycourt_protocol.wire.records import GameRecord, GameResult, Standing, Usage
from plycourt_protocol.wire.search_report import SearchReport
from plycourt_server.reports.grades import Accuracy
from plycourt_server.tournament.standings import Tally


class Sample(NamedTuple):
    """One agent's searches of some positions."""

    moves: Sequence[str]
    searches: Sequence[SearchReport]
    timings: Sequence[float]
    """The seconds of all the searches together, for each repeat."""

    @property
    def visited(self) -> int:
        return sum(search.nodes_visited or 0 for search in self.searches)

    @property
    def generated(self) -> int:
        return sum(search.nodes_generated or 0 for search in self.searches)

    @property
    def expanded(self) -> int:
        return sum(search.nodes_expanded or 0 for search in self.searches)

    @property
    def seconds(self) -> float:
        return median(self.timings)

    @property
    def compiled(self) -> bool:
        return all(search.compiled for search in self.searches)

    @property
    def values(self) -> list[float | None]:
        return [search.value for search in self.searches]

    @property
    def stops(self) -> Counter[str]:
        return sum((Counter(search.stops) for search in self.searches), Counter())

    @property
    def saw_every_end(self) -> bool:
        return not self.stops["depth"]

    def same_moves(self, other: "Sample") -> int:
        return sum(a == b for a, b in zip(self.moves, other.moves, strict=True))

    def same_values(self, other: "Sample") -> int:
        return sum(a == b for a, b in zip(self.values, other.values, strict=True))

    def branching(self, depth: int) -> float:
        """The b of a uniform tree as large as the mean search: 1 + b + ... + b^depth nodes."""
        nodes = self.visited / len(self.searches)
        low, high = 0.0, nodes ** (1 / depth)
        for _ in range(50):
            b = (low + high) / 2
            low, high = (b, high) if sum(b**ply for ply in range(depth + 1)) < nodes else (low, b)
        return low


@dataclass
class StudyRun:
    """An algorithm with an evaluator, moving first in a game against the reference."""

    algorithm: str
    evaluator: str
    depth: int
    record: GameRecord
    sample: Sample
    """Its own moves, searched again to time them."""
    allocation: int | None = None
    """The peak bytes of its largest search, interpreted."""

    @property
    def name(self) -> str:
        return f"{self.algorithm}+{self.evaluator}"

    @property
    def usage(self) -> Usage:
        return self.record.result.usage[0]

    @property
    def growth(self) -> int | None:
        peak, baseline = self.usage.peak_memory_bytes, self.usage.baseline_memory_bytes
        return None if peak is None or baseline is None else max(0, peak - baseline)

    @property
    def outcome(self) -> str:
        return {"X": "won", "O": "lost", None: "drew"}[self.record.result.winner]


class Contest(NamedTuple):
    """The games between two agents, seen from the side of the one called `name`."""

    name: str
    opponent: str
    games: Sequence[GameResult]

    @property
    def standing(self) -> Standing:
        return next(row for row in standings_of(self.games) if row.name == self.name)


class Variant(NamedTuple):
    """The subject's search of the fixed positions, with one thing changed."""

    label: str
    sample: Sample
    contest: Contest | None = None
    """Against the same search unchanged."""


class Traits(NamedTuple):
    """What running a strategy file showed."""

    procedures: Sequence[str] = ()
    """Those of its own that the search uses: move_gen, deep_enough."""
    one_sided: str | None = None
    """Why its values are not zero-sum, and what to do."""


@dataclass
class Study:
    """An experiment that failed, or was never reached, leaves its part empty."""

    design: Design
    traits: dict[str, Traits] = field(default_factory=dict)
    failed: set[str] = field(default_factory=set)
    """The evaluators that take no further part. A note says why."""
    runs: list[StudyRun] = field(default_factory=list)
    fixed: dict[str, dict[str, Sample]] = field(default_factory=dict)
    """By evaluator, then algorithm."""
    contests: list[Contest] = field(default_factory=list)
    """Between evaluators, whose names stand in the games for the agents'."""
    subject: str = ""
    """The evaluator of the next three."""
    sweep: dict[str, list[Sample]] = field(default_factory=dict)
    """By algorithm, from depth 1 on. Plain minimax may stop short."""
    orders: list[Variant] = field(default_factory=list)
    """The usual move order, then the other."""
    heuristics: list[Variant] = field(default_factory=list)
    """Both off, `margin`, `extend`, and both on."""
    accuracies: list[Accuracy] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def evaluators(self) -> list[Evaluator]:
        return [each for each in self.design.evaluators if each.name not in self.failed]

    @property
    def deepest_runs(self) -> list[StudyRun]:
        return [run for run in self.runs if run.depth == self.design.depth]

    @property
    def match_depth(self) -> int:
        return self.design.settings.match_depth or self.design.depth

    @property
    def contest_games(self) -> list[GameResult]:
        return [game for contest in self.contests for game in contest.games]

    def procedures_of(self, evaluator: str) -> Sequence[str]:
        return self.traits.get(evaluator, Traits()).procedures


def standings_of(games: Iterable[GameResult]) -> list[Standing]:
    tally = Tally()
    for game in games:
        tally.add(game)
    return tally.standings()
