"""`plycourt play`: a game in this terminal."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, GameFlag, LimitFlags
from plycourt.files import check_free, read_text, unused_path
from plycourt.terminal import say, tell
from plycourt.workflows.games import open_game
from plycourt.workflows.play.local import Setup, save, set_up, sit_down
from plycourt_agents.terminal.person import Quit
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.games.boards import moves_to, read_board
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import outcome_in_words, play_moves, read_moves
from plycourt_protocol.wire.records import GameRecord, Side

SIDE_NAMES: dict[str, Side] = {"x": "X", "first": "X", "1": "X", "o": "O", "second": "O", "2": "O"}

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
    opening = _opening(rules, moves, board)
    setup = set_up(
        rules, opening, read_side(side), against, adviser, limits.parse(), seed, entry.options()
    )
    if out is not None:
        check_free(out, "--out")
    suggesting = rules.name == "isolation" if suggest is None else suggest
    flags = {"game": game, "against": against, "side": side if side != "X" else None}
    flags |= {"adviser": adviser, **asdict(limits)}
    if record := _play(setup, suggesting, _command(flags, suggest) + entry.as_words()):
        _keep(record, setup, out or unused_path("play", ".db"))


def read_side(text: str) -> Side:
    if (side := SIDE_NAMES.get(text.strip().lower())) is None:
        raise unknown("side", text, ("X", "O", "first", "second"))
    return side


def _opening(game: Game, moves: str | None, board: Path | None) -> list[int]:
    if board is not None and moves is not None:
        raise InputError("--moves and --board each give the position; use only one")
    opening = read_moves(game, moves or "") if board is None else _moves_to_board(game, board)
    if game.is_over(state := play_moves(game, opening)):
        raise InputError(
            f"this game is already over: {outcome_in_words(game, state)}. Start from earlier on"
        )
    return opening


def _moves_to_board(game: Game, path: Path) -> list[int]:
    if str(path) == "-":
        raise InputError("--board needs a file here, since your moves come from standard input")
    text = read_text(path)
    try:
        return moves_to(game, read_board(game, text))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _command(flags: dict[str, str | None], suggest: bool | None) -> list[str]:
    words = ["plycourt", "play"]
    for flag, value in flags.items():
        words += [] if value is None else [f"--{flag.replace('_', '-')}", str(value)]
    return words + ([] if suggest is None else ["--suggest" if suggest else "--no-suggest"])


def _play(setup: Setup, suggest: bool, command: list[str]) -> GameRecord | None:
    """None for a game that the person left. They are shown how to go on with it."""
    with sit_down(setup, suggest=suggest, notify=tell) as sitting:
        try:
            return sitting.play()
        except (Quit, KeyboardInterrupt) as reason:
            moves = sitting.person.moves
            again = f" To go on: {shell.join([*command, '--moves', moves])}" if moves else ""
            say(f"Stopped.{again}")
            if isinstance(reason, KeyboardInterrupt):
                raise
            return None


def _keep(record: GameRecord, setup: Setup, path: Path) -> None:
    for fault in record.result.faults:
        if fault.output:
            name = record.result.name(fault.side)
            say(f"The end of what {name} printed:\n{fault.output.rstrip()}")
    save(path, setup, record)
    say(f"Saved. To see it again: plycourt replay {shell.quote(path)} 1")
