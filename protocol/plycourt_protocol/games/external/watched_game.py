"""A game file as the referee and the commands play it: no call into it can hang them."""

from collections.abc import Hashable
from typing import Any

from plycourt_protocol.games.external.game import ExternalGame, ExternalState
from plycourt_protocol.games.external.hangs import watched
from plycourt_protocol.games.interface import Square


class WatchedGame(ExternalGame):
    """Each method that reaches the file raises `RulesError` if the file hangs.

    That costs some microseconds a call, unless the whole of a long job is itself `watched`.
    """

    def initial(self) -> ExternalState:
        return watched(super().initial)

    def to_move(self, state: ExternalState) -> int:
        return watched(super().to_move, state)

    def own_moves(self, state: ExternalState) -> list[Any]:
        return watched(super().own_moves, state) if state.moves is None else state.moves

    def unchecked_result(self, state: ExternalState, move: int) -> ExternalState:
        return watched(super().unchecked_result, state, move)

    def winner(self, state: ExternalState) -> int:
        return watched(super().winner, state)

    def cell(self, state: ExternalState, col: int, row: int) -> int:
        return watched(super().cell, state, col, row)

    def unchecked_square(self, state: ExternalState, move: int) -> Square:
        return watched(super().unchecked_square, state, move)

    def pass_turn(self, state: ExternalState) -> ExternalState:
        return watched(super().pass_turn, state)

    def can_win_now(self, state: ExternalState) -> bool:
        return watched(super().can_win_now, state)

    def move_name(self, move: int, state: ExternalState | None = None) -> str:
        return watched(super().move_name, move, state)

    def named_moves(self, state: ExternalState) -> dict[str, int]:
        return watched(super().named_moves, state)

    def grid(self, state: ExternalState) -> list[str]:
        return watched(super().grid, state)

    def text(self, state: ExternalState) -> str:
        return watched(super().text, state)

    def canonical(self, state: ExternalState) -> Hashable:
        return watched(super().canonical, state)
