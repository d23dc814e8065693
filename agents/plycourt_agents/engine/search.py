"""Principal-variation search: negamax alpha-beta that expects its first move to be the best.

Nothing here changes the value that minimax would find at the same depth, only the work.
"""

from plycourt_agents.engine import ordering, table
from plycourt_agents.engine.memory import Engine
from plycourt_agents.native.paths import MovePath, empty_path, prepend
from plycourt_agents.search.procedures import move_gen
from plycourt_agents.search.scores import INFINITY, WIN
from plycourt_protocol.games.interface import Game, State

NULL_WINDOW = 2**-12  # narrow enough for most evaluators' scales, yet not lost beside WIN


def search(
    engine: Engine, state: State, depth: int, alpha: float, beta: float
) -> tuple[float, MovePath]:
    """Return the value for the player to move, and its path. Raises `OutOfBudget`.

    It is fail-soft: a value outside the thresholds is returned as it is, as a bound on the true
    one.
    """
    game = engine.game
    is_root = depth == engine.depth_limit
    engine.visit()
    if depth == 0 or game.is_over(state):
        return engine.static(state), empty_path()
    if engine.use_wins and not is_root and game.can_win_now(state):
        return float(WIN - game.ply(state) - 1), empty_path()
    if depth == 1 and not is_root:
        return search_last_ply(engine, state, beta)

    uses_table = table.is_worth_it(engine, depth)
    key = engine.hash_of(game, state) if uses_table else 0
    entry, known = table.look_up(engine, key) if uses_table else (table.NOTHING, 0.0)
    if table.depth_in(entry) >= depth and table.is_outside(entry, known, alpha, beta):
        engine.table_hits += 1
        engine.estimates += table.depth_in(entry) != table.TO_THE_END
        return known, empty_path()

    best, best_move, path = -INFINITY, table.move_in(entry), empty_path()
    places = ordering.rank_moves(engine, state, depth, engine.best_move if is_root else best_move)
    rank = ordering.ABOVE_EVERY_RANK
    estimates = engine.estimates
    for _ in places:
        rank = ordering.next_rank(engine, places, rank)
        move = ordering.move_of(rank)
        floor = max(alpha, best)
        after = game.unchecked_result(state, move)
        # A later move need only be shown to be no better, which a null window does cheaply.
        ceiling = floor + NULL_WINDOW if engine.use_pvs and best > -INFINITY and depth > 2 else beta
        sign = sign_of(game, state, after)
        low, high = window(sign, floor, ceiling)
        reply, rest = search(engine, after, depth - 1, low, high)
        if ceiling <= sign * reply < beta:
            engine.re_searches += 1
            low, high = window(sign, floor, beta)
            reply, rest = search(engine, after, depth - 1, low, high)
        best = max(best, sign * reply)
        if best >= beta:
            best_move = move
            ordering.reward(engine, state, places, rank)
            break
        if best > floor:
            best_move, path = move, prepend(move, rest)
            engine.note_best(depth, move, best)

    if uses_table:
        searched = table.TO_THE_END if engine.estimates == estimates else depth
        table.store(engine, key, searched, table.bound_of(best, alpha, beta), best_move, best)
    return best, path


def search_last_ply(engine: Engine, state: State, beta: float) -> tuple[float, MovePath]:
    """Search a position one ply from the horizon, trying the killer move first.

    The table and the ranking of moves would cost more here than they save.
    """
    ply = engine.game.ply(state)
    moves = move_gen(engine, state)
    killer = engine.killers[ply]
    best, best_move = -INFINITY, killer
    if killer in moves:
        engine.visit()
        best = static_after(engine, state, killer)
    for move in moves:
        if best >= beta:
            break
        if move != killer:
            engine.visit()
            value = static_after(engine, state, move)
            if value > best:
                best, best_move = value, move
    if engine.use_killers and best >= beta:
        engine.killers[ply] = best_move
    return best, prepend(best_move, empty_path())


def static_after(engine: Engine, state: State, move: int) -> float:
    """Score the position after a move, for the player who makes it."""
    after = engine.game.unchecked_result(state, move)
    return sign_of(engine.game, state, after) * engine.static(after)


def sign_of(game: Game, state: State, after: State) -> float:
    """Return -1 if the turn has passed to the opponent, and 1 if the mover has an extra turn."""
    return -1.0 if game.alternates or game.to_move(after) != game.to_move(state) else 1.0


def window(sign: float, alpha: float, beta: float) -> tuple[float, float]:
    """Return the thresholds as the next player to move sees them."""
    return (alpha, beta) if sign > 0 else (-beta, -alpha)
