"""`plycourt play`: a game in this terminal."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, GameFlag, LimitFlags
from plycourt.files import check_free, unused_path
from plycourt.terminal import say, tell
from plycourt.workflows.games import open_game
from plycourt.workflows.play.local import Setup, read_opening, read_side, save, set_up, start_game
from plycourt_agents.terminal.person import Quit
from plycourt_protocol.common import shell
from plycourt_protocol.wire.records import GameRecord

SuggestFlag = Annotated[
    bool | None,
    Parameter(negative="--no-suggest", help="Suggest a move before each of yours."),
]


def run(
    *,
    game: GameFlag = "connect4",
    against: str | None = None,
    side: str = "X",
    moves: str | None = None,
    board: Path | None = None,
    suggest: SuggestFlag = None,
    adviser: str | None = None,
    seed: int | None = None,
    out: Path | None = None,
    entry: EntryFlags = NO_ENTRY_FLAGS,
    limits: LimitFlags = NO_LIMITS,
) -> None:
    """Play against an agent, or another person, in this terminal.

    In Isolation the best move is suggested before each of yours. The limits are the opponent's.

    Args:
        against: An agent, or "person" for two people at this keyboard; alpha-beta unless given.
        side: Yours: X, who moves first, or O.
        moves: Moves to start from, like 4453 or "b2 a1".
        board: A file with a pasted board to start from.
        adviser: The agent behind hints and suggestions; alpha-beta unless given.
        seed: For an opponent that uses chance; a new one each time unless given.
        out: The results file to create; play-1.db, or the next free name, unless given.
    """
    rules = open_game(game)
    opening = read_opening(rules, moves, board)
    setup = set_up(
        rules, opening, read_side(side), against, adviser, limits.parse(), seed, entry.options()
    )
    if out is not None:
        check_free(out, "--out")
    flags = {"game": game, "against": against, "side": side if side != "X" else None}
    flags |= {"adviser": adviser, **asdict(limits)}
    record = _play(setup, suggest, _command(flags, suggest) + entry.as_words())
    if record:
        _keep(record, setup, out or unused_path("play", ".db"))


def _command(flags: dict[str, str | None], suggest: bool | None) -> list[str]:
    """Return the words of the command that starts the same game again."""
    words = ["plycourt", "play"]
    for flag, value in flags.items():
        if value is not None:
            words += [f"--{flag.replace('_', '-')}", str(value)]
    if suggest is not None:
        words.append("--suggest" if suggest else "--no-suggest")
    return words


def _play(setup: Setup, suggest: bool | None, command: list[str]) -> GameRecord | None:
    """Return the played game's record. If the person leaves, say how to go on and return None."""
    with start_game(setup, suggest=suggest, on_notice=tell) as game:
        try:
            return game.play()
        except (Quit, KeyboardInterrupt) as reason:
            moves = game.person.moves
            again = f" To go on: {shell.join([*command, '--moves', moves])}" if moves else ""
            say(f"Stopped.{again}")
            if isinstance(reason, KeyboardInterrupt):
                raise
            return None


def _keep(record: GameRecord, setup: Setup, path: Path) -> None:
    """Save the game, after showing the last output of an agent that forfeited."""
    for fault in record.result.faults:
        if fault.output:
            name = record.result.name(fault.side)
            say(f"The end of what {name} printed:\n{fault.output.rstrip()}")
    save(path, setup, record)
    say(f"Saved. To see it again: plycourt replay {shell.quote(path)} 1")
