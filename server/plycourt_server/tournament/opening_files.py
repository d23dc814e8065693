"""A user's own openings: a move list on each line."""

import re
from collections.abc import Hashable

from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import play_moves, read_moves
from plycourt_server.tournament.openings import MOST_OPENINGS, Opening, is_decided

# A spreadsheet's error, like #N/A, is no comment: taken for one, it would cut an opening short.
_COMMENT = re.compile(r"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!).*")
# What surrounds a pasted or exported list: a code fence, Excel's separator, a column's heading.
_WRAPPING = re.compile(r"""(?i)```\w*|"?sep=.?"?|"?(moves?|openings?)"?[\s,;]*""")


def read_openings(game: Game, text: str, source: str) -> tuple[Opening, ...]:
    """They are held to the standard of seeded ones: distinct up to symmetry, and undecided."""
    openings: list[Opening] = []
    seen: dict[Hashable, int] = {}
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if not (moves := _read_line(game, line)):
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


def _read_line(game: Game, line: str) -> list[int]:
    text = _COMMENT.sub("", line).strip()
    is_blank = not text.strip(",;") or _WRAPPING.fullmatch(text)
    return [] if is_blank else read_moves(game, text)
