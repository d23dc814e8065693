"""The fixed positions that every pairing searches."""

import os
from pathlib import Path
from random import Random

from plycourt.files import read_text
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import long_game
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import play_moves
from plycourt_server.tournament.openings import Opening, is_decided, read_openings

MAX_POSITIONS = 200
TRIES_EACH = 10


def find_positions(game: Game, given: str, seed: int) -> list[Opening]:
    """Read `--positions`, which is how many to draw, or a file with a move list on each line."""
    if given.strip().lstrip("+-").isdecimal():
        count = int(given[:20])
        if not 1 <= count <= MAX_POSITIONS:
            raise InputError(f"--positions: {count} is not from 1 to {MAX_POSITIONS}")
        return draw_positions(game, count, seed)
    if given != "-" and not os.path.lexists(given):
        raise InputError(f'--positions: "{given}" is neither a whole number nor a file')
    return list(read_openings(game, read_text(Path(given)), given, MAX_POSITIONS))


def draw_positions(game: Game, count: int, seed: int) -> list[Opening]:
    """Draw positions from the empty board to the middle game: `count`, if the game has so many.

    They are distinct up to symmetry, and none after the first is decided by an immediate tactic.
    """
    chance, longest = Random(seed), max(1, long_game(game) * 2 // 5)
    lines = {game.canonical(game.initial()): list[int]()}
    for place in range(1, count):
        plies = -(-place * longest // (count - 1))
        for attempt in range(TRIES_EACH):
            line = _quiet_line(game, plies + attempt // 3, chance)
            if (key := game.canonical(play_moves(game, line))) not in lines:
                lines[key] = line
                break
    return [tuple(map(game.move_name, line)) for line in sorted(lines.values(), key=len)]


def turned_round(game: Game, moves: Opening) -> Opening | None:
    """Number a position's moves backwards. Returns None if that is not a symmetry of the game.

    Searching the result is the same as searching the original with every move list reversed.
    """
    line = [game.parse_move(name) for name in moves]
    turned = [game.all_moves[-1] - move for move in line]
    same = game.canonical(play_moves(game, turned)) == game.canonical(play_moves(game, line))
    return tuple(map(game.move_name, turned)) if same else None


def _quiet_line(game: Game, plies: int, chance: Random) -> list[int]:
    """Random moves that leave no immediate tactic, until there are `plies` or no such move."""
    state, line = game.initial(), list[int]()
    while len(line) < plies:
        moves = list(game.legal_moves(state))
        chance.shuffle(moves)
        move = next((m for m in moves if not is_decided(game, game.result(state, m))), None)
        if move is None:
            break
        state = game.result(state, move)
        line.append(move)
    return line
