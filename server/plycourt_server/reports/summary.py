"""A run, added up: what every report starts from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.common.text import counted, listed
from plycourt_protocol.wire.records import Standing
from plycourt_server.model.config import (
    Casual,
    Gauntlet,
    League,
    RunConfig,
    Sequential,
    Sweep,
    Swiss,
    Tuning,
)
from plycourt_server.reports.document import Block
from plycourt_server.reports.grade_tables import MAX_MISTAKES_LISTED, grading_tables
from plycourt_server.reports.grades import Accuracy, Grades
from plycourt_server.reports.mistakes import decisive_commands
from plycourt_server.reports.table import Table
from plycourt_server.store.results import About, Results
from plycourt_server.tournament.leaderboard import Leaderboard
from plycourt_server.tournament.schedule import SequentialSchedule, SwissRound, SwissSchedule
from plycourt_server.tournament.scoreboard import Scoreboard
from plycourt_server.tournament.standings import DRAW, WIN, Tally
from plycourt_server.tournament.tuning import TuningSchedule

MAX_NAMED = 3  # staff in a headline


@dataclass(frozen=True, kw_only=True)
class Summary:
    config: RunConfig
    about: About
    tally: Tally
    standings: list[Standing]
    scheduled: int
    complete: bool
    notices: list[str]
    """What the agents and the referee said during the run."""
    match: SequentialSchedule | None
    """The sequential test, if the run is one."""
    tuning: TuningSchedule | None = None
    leaderboard: Leaderboard | None = None
    """A league's. Then `standings` has its rows, which go by the names of versions."""
    rounds: Sequence[SwissRound] = ()
    grades: Grades
    accuracies: list[Accuracy]
    grade_tables: list[Table]
    mistake_commands: Sequence[Block] = ()
    anchor: str | None = None
    """The agent that is rated 0."""

    @property
    def staff(self) -> tuple[str, ...]:
        """The fixed opponents, if the run is a gauntlet."""
        return self.config.plan.staff if isinstance(self.config.plan, Gauntlet) else ()

    @property
    def ranking(self) -> list[tuple[int | None, Standing]]:
        """The standings with their places. A gauntlet's staff have none, and come last."""
        field = [row for row in self.standings if row.name not in self.staff]
        staff = [(None, row) for row in self.standings if row.name in self.staff]
        return [*enumerate(field, start=1), *staff]

    def score(self, name: str, opponent: str) -> float | None:
        """The share of the points that `name` took from `opponent`, if they have met."""
        counts = self.tally.meeting(name, opponent)
        return None if counts is None else (counts[WIN] + counts[DRAW] / 2) / sum(counts)

    @property
    def headline(self) -> str:
        """What was played, with the seed of a run that could be played again."""
        if isinstance(self.config.plan, Casual | League):
            return self.public_headline
        return f"{self.public_headline}, seed {self.config.seed}"

    @property
    def public_headline(self) -> str:
        """The same for a student, who must not learn the seed that late hand-ins will meet."""
        config = self.config
        if isinstance(config.plan, Casual):
            return ": ".join(filter(None, [config.game, counted(self.tally.games, "saved game")]))
        if isinstance(config.plan, League):
            students, games = counted(len(config.plan.members), "student"), self.tally.games
            return f"{config.title}: {students}, {counted(games, 'game')}, {config.limits}"
        limits = {str(entrant.limits) for entrant in config.entrants}
        common = [limits.pop()] if len(limits) == 1 else []
        parts = [self._games_played() + self._field(), *common]
        return f"{config.title}: {', '.join(parts)}"

    def _games_played(self) -> str:
        if self.complete:
            return counted(self.tally.games, "game")
        most = "at most " if self.match or self.tuning else ""
        return f"{self.tally.games:,} of {most}{self.scheduled:,} games"

    def _field(self) -> str:
        match self.config.plan:
            case Gauntlet(staff):
                few = len(staff) <= MAX_NAMED
                return f" against {listed(staff) if few else counted(len(staff), 'staff bot')}"
            case Swiss():
                return f" in {counted(self.config.rounds, 'round')}"
            case Sequential():
                return f" between {listed(entrant.name for entrant in self.config.entrants)}"
            case Tuning():
                return f" of {self.config.entrants[0].name}"
            case Sweep(_, entries) as plan:
                values = dict.fromkeys(r.limit for r in sorted(entries, key=lambda r: r.amount))
                return f" at {varied_limit(plan)} {listed(values)}"
            case _:
                return ""

    @property
    def conclusions(self) -> list[str]:
        return [self.match.conclusion()] if self.match else []

    @property
    def remarks(self) -> list[str]:
        """What a reader should know before trusting the tables."""
        remarks = [
            f"{row.name} used CPU time off its turn."
            for row in self.standings
            if row.thinks_off_turn
        ]
        if not self.tally.games:
            remarks.append("No game has been played yet.")
        if (uncounted := self.tally.uncounted) and not self.tuning:
            games = counted(uncounted, "game")
            remarks.append(
                f"The standings leave out {games}, unfinished or from a set-up position."
            )
        if repeats := self.tally.repeated_games:
            distinct = counted(self.tally.games - repeats, "game is", "games are")
            remarks.append(f"Only {distinct} distinct; repeats do not narrow the intervals.")
        if not (self.match or self.tuning or self.leaderboard):
            remarks += self._twin_remarks()
        if self.anchor is not None:
            remarks.append(f"Elo and its interval are measured from {self.anchor}, at 0.")
        if len({row.elo_group for row in self.standings} - {None}) > 1:
            remarks.append("Some groups never met, so Elo compares only within a group.")
        used = [machine for machine in self.about.machines if machine.host in self.tally.hosts]
        processors = sorted({machine.processor for machine in used})
        timed = any(e.limits.timed or e.limits.cpu_time for e in self.config.entrants)
        if timed and len(processors) > 1:
            remarks.append(f"Timed games ran on unlike machines: {'; '.join(processors)}.")
        return remarks

    def _twin_remarks(self) -> list[str]:
        if not (twins := self.tally.twins()):
            return []
        sets = "; ".join(map(listed, twins))
        met_all = self.complete and not isinstance(self.config.plan, Swiss | Casual)
        met_all &= all(len({name in self.staff for name in names}) == 1 for names in twins)
        where = "" if met_all else " whenever they met each other or the same opponent"
        remarks = [
            f"These played the very same games{where}, so the intervals count each set once: "
            f"{sets}."
        ]
        specs = {entrant.name: entrant.spec for entrant in self.config.entrants}
        kinds = ({re.split("[+,]", specs.get(name, ""))[0] for name in names} for names in twins)
        if any({"minimax-ab", "alpha-beta"} <= together for together in kinds):
            remarks.append(
                "That is no bug: with the same evaluator, depth and move order, MINIMAX-A-B and "
                "ALPHA-BETA-SEARCH visit exactly the same nodes."
            )
        return remarks


def varied_limit(plan: Sweep) -> str:
    """`move time`, `depth`."""
    return plan.varied.replace("-", " ").replace("_", " ").replace("cpu", "CPU").strip()


def summarise(
    results: Results,
    scoreboard: Scoreboard | None = None,
    *,
    graded: bool = True,
    anchor: str | None = None,
) -> Summary:
    """`scoreboard` saves reading every game again at the end of a run.

    Without `graded`, the file's grades are left out: adding them up means a look at every move.
    """
    grades = Grades.load(results) if graded else Grades({})
    board = scoreboard or Scoreboard(results.config, results.games())
    if board.leaderboard:
        board.leaderboard.anchor = anchor or board.leaderboard.anchor
        board.finish()
    standings = board.standings() if board.leaderboard else board.tally.standings(anchor=anchor)
    if anchor is not None:
        ratings = {row.name: row.elo for row in standings}
        if anchor not in ratings:
            raise unknown("--anchor", anchor, ratings)
        if ratings[anchor] is None:
            raise InputError(f"--anchor: {anchor} has no rated game; choose an agent that has one")
    return Summary(
        anchor=anchor,
        config=results.config,
        about=results.about,
        tally=board.tally,
        standings=standings,
        scheduled=board.total,
        complete=board.complete,
        notices=results.notices(),
        match=board.schedule.match,
        leaderboard=board.leaderboard,
        tuning=board.schedule if isinstance(board.schedule, TuningSchedule) else None,
        rounds=board.schedule.rounds() if isinstance(board.schedule, SwissSchedule) else (),
        grades=grades,
        accuracies=grades.accuracies(results.games()) if grades else [],
        grade_tables=grading_tables(results) if grades else [],
        mistake_commands=decisive_commands(
            results.games(), grades, results.config, MAX_MISTAKES_LISTED
        ),
    )
