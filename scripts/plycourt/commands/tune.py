"""`plycourt tune`: find better values for an agent's numbers."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, GameFlag, LimitFlags
from plycourt.commands.running import DEFAULT_RUN, RunFlags, start
from plycourt.workflows.runs.compare import DEFAULT_MAX_GAMES
from plycourt.workflows.runs.tune import configure_tuning


def run(
    agent: str,
    /,
    *,
    vary: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    game: GameFlag = "connect4",
    max_games: int = DEFAULT_MAX_GAMES,
    openings: str | None = None,
    seed: int | None = None,
    out: Path | None = None,
    limits: LimitFlags = NO_LIMITS,
    entry: EntryFlags = NO_ENTRY_FLAGS,
    running: RunFlags = DEFAULT_RUN,
) -> None:
    """Find better values for an agent's numbers by play, and test them against those that it has.

    Args:
        agent: Such as my_bot.py, alpha-beta+my_eval.py or alpha-beta+threats.
        vary: A number at the top level of its file, and its range: CENTRE=0..20. Repeat it for up
            to 50. One that the file writes with no decimal point stays whole.
        max_games: In all: 70% for the trials, and the rest at most for the test.
        openings: A number of them, or a file. Unless given, every pair of games has its own.
        seed: Decides the openings, the trials, and the agent's random numbers; 1 unless given.
        out: The results file to create; tune-1.db, or the next free name, unless given.
    """
    options = entry.options()
    config = configure_tuning(
        agent,
        vary=vary,
        game=game,
        limits=limits.parse(),
        max_games=max_games,
        openings=openings,
        seed=seed,
        entry=options,
    )
    start(config, out, running, "tune", options)
