"""The schedule that each format of run follows."""

from collections.abc import Iterator

from plycourt_server.tournament.config import Casual, Gauntlet, RunConfig, Sequential, Swiss
from plycourt_server.tournament.schedule import (
    FixedSchedule,
    GauntletSchedule,
    Pairing,
    RoundRobinSchedule,
    Schedule,
)
from plycourt_server.tournament.sequential import SequentialSchedule
from plycourt_server.tournament.swiss import SwissSchedule


class _NoSchedule(FixedSchedule):
    def blocks(self) -> Iterator[list[Pairing]]:
        return iter(())


def schedule_for(config: RunConfig) -> Schedule:
    match config.plan:
        case Gauntlet(staff):
            return GauntletSchedule(config, staff)
        case Swiss():
            return SwissSchedule(config)
        case Sequential() as plan:
            return SequentialSchedule(config, plan)
        case Casual():
            return _NoSchedule(config)
        case _:
            return RoundRobinSchedule(config)
