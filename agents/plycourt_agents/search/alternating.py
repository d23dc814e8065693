"""A game with extra turns as the books' algorithms must see it, since they take turns strictly.

When a player moves again, the other is first given one forced pass. Depths count real moves alone,
and a strategy is shown only the real game.
"""

from collections.abc import Sequence
from typing import NamedTuple

from plycourt_agents.search.strategy import Strategy, every_move
from plycourt_protocol.games.bitboards import moves_in
from plycourt_protocol.games.interface import Game, State, opposite


class AlternatingState(NamedTuple):
    real: State
    player: int
    depth: int
    """Real moves from the root."""
    must_pass: bool


class Alternating(NamedTuple):
    game: Game
    skip: int
    """The forced pass, numbered after the real moves."""

    def root(self, state: State) -> AlternatingState:
        return AlternatingState(state, self.game.to_move(state), 0, False)

    def ply(self, state: AlternatingState) -> int:
        return state.depth

    def to_move(self, state: AlternatingState) -> int:
        return state.player

    def legal_moves(self, state: AlternatingState) -> Sequence[int]:
        return moves_in(1, 0, self.skip) if state.must_pass else self.game.legal_moves(state.real)

    def unchecked_result(self, state: AlternatingState, move: int) -> AlternatingState:
        player = opposite(state.player)
        if state.must_pass:
            return AlternatingState(state.real, player, state.depth, False)
        after = self.game.unchecked_result(state.real, move)
        return AlternatingState(after, player, state.depth + 1, self.game.to_move(after) != player)

    def is_over(self, state: AlternatingState) -> bool:
        return self.game.is_over(state.real)

    def winner(self, state: AlternatingState) -> int:
        return self.game.winner(state.real)

    def can_win_now(self, state: AlternatingState) -> bool:
        return self.game.can_win_now(state.real)

    def pass_turn(self, state: AlternatingState) -> AlternatingState:
        return AlternatingState(self.game.pass_turn(state.real), state.player, state.depth, False)

    def move_name(self, move: int) -> str:
        return "(waits)" if move == self.skip else self.game.move_name(move)

    @property
    def spec(self) -> str:
        return self.game.spec

    @property
    def bits(self) -> int:
        return self.game.bits

    @property
    def max_plies(self) -> int:
        return 2 * self.game.max_plies


def for_alternating(strategy: Strategy) -> Strategy:
    real_estimate, real_list_moves, real_is_deep, may_omit = strategy

    def estimate(game: Alternating, state: AlternatingState, searcher: int) -> float:
        value = real_estimate(game.game, state.real, searcher)
        return -value if state.must_pass else value

    def list_some(game: Alternating, state: AlternatingState) -> Sequence[int]:
        return [game.skip] if state.must_pass else real_list_moves(game.game, state.real)

    def is_deep(game: Alternating, state: AlternatingState, depth: int, limit: int) -> bool:
        return real_is_deep(game.game, state.real, state.depth, limit)

    return Strategy(estimate, list_some if may_omit else every_move, is_deep, may_omit)
