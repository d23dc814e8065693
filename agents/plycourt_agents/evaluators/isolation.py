"""Evaluators for Isolation."""

from plycourt_protocol.games.isolation import Isolation, IsolationState


def mobility(game: Isolation, state: IsolationState) -> int:
    """The number of moves that the player to move has.

    It is not zero-sum: what is good for one player is not counted as bad for the other. So a search
    to an even depth keeps its own moves many, and one to an odd depth keeps the opponent's few.
    """
    return game.reach(state.mine, state.free).bit_count()


def difference(game: Isolation, state: IsolationState) -> int:
    """The number of moves that the player to move has, minus the number that the opponent has."""
    return mobility(game, state) - mobility(game, game.pass_turn(state))


def territory(game: Isolation, state: IsolationState) -> int:
    """The free squares that the player to move reaches in fewer moves, minus the opponent's.

    A square that both reach in the same number of moves counts for neither. Unlike a count of
    moves, it sees when a player is walled into a small part of the board.
    """
    mine, theirs = game.reach(state.mine, state.free), game.reach(state.theirs, state.free)
    value, unclaimed = 0, state.free
    while mine | theirs:
        value += mine.bit_count() - theirs.bit_count()
        unclaimed &= ~(mine | theirs)
        mine = game.reach(mine, state.free) & unclaimed if mine else 0
        theirs = game.reach(theirs, state.free) & unclaimed if theirs else 0
    return value


EVALUATORS = {"mobility": mobility, "difference": difference, "territory": territory}
DEFAULT = "difference"
