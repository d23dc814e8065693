"""A user's own openings: a move list on each line."""

from collections.abc import Hashable

from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import play_moves, read_moves
from plycourt_server.tournament.openings import MOST_OPENINGS, Opening, is_decided


def read_openings(game: Game, text: str, source: str) -> tuple[Opening, ...]:
    """They are held to the standard of seeded ones: distinct up to symmetry, and undecided."""
    openings: list[Opening] = []
    seen: dict[Hashable, int] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if not (moves := read_moves(game, line.partition("#")[0])):
                continue
        except InputError as error:
            raise InputError(f"{source}, line {number}: {error}") from None
        state = play_moves(game, moves)
        if (twin := seen.setdefault(game.canonical(state), number)) != number:
            problem = f"this is the position of line {twin}, or its mirror image"
        elif is_decided(game, state):
            problem = "this position is won or lost within three plies"
        elif len(openings) == MOST_OPENINGS:
            problem = f"this is past the limit of {MOST_OPENINGS:,} openings"
        else:
            openings.append(tuple(map(game.move_name, moves)))
            continue
        raise InputError(f"{source}, line {number}: {problem}; remove it")
    if not openings:
        raise InputError(f"{source} holds no opening; write a move list on each line")
    return tuple(openings)
