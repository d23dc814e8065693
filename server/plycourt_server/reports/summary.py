"""A run, added up: what every report starts from."""

from dataclasses import dataclass

from plycourt_protocol.records import Standing
from plycourt_protocol.text import counted
from plycourt_server.store.results import About, Results
from plycourt_server.tournament.config import RunConfig
from plycourt_server.tournament.scoreboard import Scoreboard
from plycourt_server.tournament.sequential import SequentialSchedule
from plycourt_server.tournament.standings import Tally


@dataclass(frozen=True)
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

    @property
    def headline(self) -> str:
        config, played = self.config, self.tally.games
        games = (
            counted(played, "game") if self.complete else f"{played:,} of {self.scheduled:,} games"
        )
        limits = {str(entrant.limits) for entrant in config.entrants}
        common = [limits.pop()] if len(limits) == 1 else []
        return f"{config.title}: " + ", ".join([games, *common, f"seed {config.seed}"])

    @property
    def remarks(self) -> list[str]:
        """What a reader should know before trusting the tables."""
        remarks = [
            f"{row.name} used CPU time off its turn."
            for row in self.standings
            if row.thinks_off_turn
        ]
        if repeats := self.tally.repeated_games:
            distinct = counted(self.tally.games - repeats, "game is", "games are")
            remarks.append(f"Only {distinct} distinct; repeats do not narrow the intervals.")
        if len({row.elo_group for row in self.standings} - {None}) > 1:
            remarks.append("Some groups never met, so Elo compares only within a group.")
        used = [machine for machine in self.about.machines if machine.host in self.tally.hosts]
        processors = sorted({machine.processor for machine in used})
        timed = any(e.limits.timed or e.limits.cpu_time for e in self.config.entrants)
        if timed and len(processors) > 1:
            remarks.append(f"Timed games ran on unlike machines: {'; '.join(processors)}.")
        return remarks


def summarise(results: Results, scoreboard: Scoreboard | None = None) -> Summary:
    """`scoreboard` saves reading every game again at the end of a run."""
    board = scoreboard or Scoreboard(results.config, results.games())
    return Summary(
        config=results.config,
        about=results.about,
        tally=board.tally,
        standings=board.tally.standings(),
        scheduled=board.total,
        complete=board.complete,
        notices=results.notices(),
        match=board.schedule if isinstance(board.schedule, SequentialSchedule) else None,
    )
