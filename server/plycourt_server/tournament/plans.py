"""The schedule that each plan has."""

from plycourt_server.model.config import (
    Casual,
    Gauntlet,
    League,
    RunConfig,
    Sequential,
    Swiss,
    Tuning,
)
from plycourt_server.tournament.league import LeagueSchedule
from plycourt_server.tournament.schedule import (
    CasualSchedule,
    GauntletSchedule,
    RoundRobinSchedule,
    Schedule,
    SequentialSchedule,
    SwissSchedule,
)
from plycourt_server.tournament.tuning import TuningSchedule


def schedule_for(config: RunConfig) -> Schedule:
    match config.plan:
        case Gauntlet(staff):
            return GauntletSchedule(config, staff)
        case Swiss():
            return SwissSchedule(config)
        case Sequential() as plan:
            return SequentialSchedule(config, plan)
        case Tuning() as plan:
            return TuningSchedule(config, plan)
        case League() as plan:
            return LeagueSchedule(config, plan)
        case Casual():
            return CasualSchedule(config)
        case _:
            return RoundRobinSchedule(config)
