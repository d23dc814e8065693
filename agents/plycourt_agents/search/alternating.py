"""Making a game with extra turns alternate strictly, as the books' algorithms assume.

When a player moves again, the other is first given one forced pass. Depths count real moves alone,
and a strategy is shown only the real game.
"""

from collections.abc import Sequence
from typing import NamedTuple

from plycourt_agents.search.strategy import Strategy, every_move
from plycourt_protocol.games.bitboards import moves_in
from plycourt_protocol.games.interface import Game, State, opposite


class AlternatingState(NamedTuple):
    """A real position, with whose turn it is when turns strictly alternate."""

    real: State
    player: int
    depth: int
    """Real moves from the root."""
    must_pass: bool


class Alternating(NamedTuple):
    """A game wrapped so that its turns alternate. It has as much of `Game` as the searches use."""

    game: Game
    skip: int
    """The forced pass, numbered after the real moves."""

    def root(self, state: State) -> AlternatingState:
        """Wrap the real position from which a search begins."""
        return AlternatingState(state, self.game.to_move(state), 0, False)

    def ply(self, state: AlternatingState) -> int:
        """Return the number of real moves since the root."""
        return state.depth

    def to_move(self, state: AlternatingState) -> int:
        """Return the player whose turn it is, even if only to pass."""
        return state.player

    def legal_moves(self, state: AlternatingState) -> Sequence[int]:
        """Return the real moves, or else just the forced pass."""
        return moves_in(1, 0, self.skip) if state.must_pass else self.game.legal_moves(state.real)

    def unchecked_result(self, state: AlternatingState, move: int) -> AlternatingState:
        """Make a move. If it earns another turn, the opponent must now pass."""
        player = opposite(state.player)
        if state.must_pass:
            return AlternatingState(state.real, player, state.depth, False)
        after = self.game.unchecked_result(state.real, move)
        return AlternatingState(after, player, state.depth + 1, self.game.to_move(after) != player)

    def is_over(self, state: AlternatingState) -> bool:
        """Whether the real game is over."""
        return self.game.is_over(state.real)

    def winner(self, state: AlternatingState) -> int:
        """Return the real game's winner."""
        return self.game.winner(state.real)

    def can_win_now(self, state: AlternatingState) -> bool:
        """Whether the real player to move can win with one move."""
        return self.game.can_win_now(state.real)

    def pass_turn(self, state: AlternatingState) -> AlternatingState:
        """Hand the real turn to the other player, to see what that player threatens."""
        return AlternatingState(self.game.pass_turn(state.real), state.player, state.depth, False)

    def move_name(self, move: int) -> str:
        """Name a real move, or the forced pass."""
        return "(waits)" if move == self.skip else self.game.move_name(move)

    @property
    def spec(self) -> str:
        """The real game's spec."""
        return self.game.spec

    @property
    def bits(self) -> int:
        """The width of the real game's bitboards."""
        return self.game.bits

    @property
    def max_plies(self) -> int:
        """The longest that a game can be, if every move is followed by a pass."""
        return 2 * self.game.max_plies


def for_alternating(strategy: Strategy) -> Strategy:
    """Adapt a strategy for the real game so that it works on the `Alternating` one."""
    real_estimate, real_list_moves, real_is_deep, may_omit = strategy

    def estimate(game: Alternating, state: AlternatingState, searcher: int) -> float:
        value = real_estimate(game.game, state.real, searcher)
        return -value if state.must_pass else value

    def list_some(game: Alternating, state: AlternatingState) -> Sequence[int]:
        return [game.skip] if state.must_pass else real_list_moves(game.game, state.real)

    def is_deep(game: Alternating, state: AlternatingState, depth: int, limit: int) -> bool:
        return real_is_deep(game.game, state.real, state.depth, limit)

    return Strategy(estimate, list_some if may_omit else every_move, is_deep, may_omit)
