"""`plycourt perft`: count the move sequences of each length."""

from json import dumps

from plycourt.commands.flags import GameFlag
from plycourt.workflows.games import open_game
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import default_depth
from plycourt_protocol.games.external.hangs import watched
from plycourt_protocol.games.notation import play_moves, read_moves
from plycourt_protocol.games.perft import perft
from plycourt_protocol.wire.limits import MAX_DEPTH


def run(
    *, game: GameFlag = "connect4", depth: int | None = None, moves: str = "", json: bool = False
) -> None:
    """Count the move sequences of each length, to check the rules.

    Args:
        depth: The longest sequences, in plies. 7 unless given, or less on a wide board.
        moves: Count from the position after these moves, like 4453 or "b2 a1".
        json: Print the counts as a JSON list, from depth 1.
    """
    rules = open_game(game)
    if depth is not None and not 1 <= depth <= MAX_DEPTH:
        raise InputError(f'--depth: "{depth}" is not a whole number from 1 to {MAX_DEPTH}')
    state = play_moves(rules, read_moves(rules, moves))
    depth = depth or default_depth(rules)
    counting = perft(rules, state, depth)
    counts = (watched(next, counting) for _ in range(depth))
    if json:
        print(dumps(list(counts)))
        return
    print(f"{'depth':>5} {'sequences':>15}")
    for length, count in enumerate(counts, start=1):
        print(f"{length:>5} {count:>15}", flush=True)
