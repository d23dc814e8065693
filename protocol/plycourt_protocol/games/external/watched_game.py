"""A game file as the referee and the commands play it: no call into it can hang them."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

from plycourt_protocol.games.external.game import ExternalGame, ExternalState
from plycourt_protocol.games.external.hangs import watched

Method = TypeVar("Method", bound=Callable[..., Any])


def _watching(method: Method) -> Method:
    """The same method, but it raises `RulesError` if the game file hangs while it runs."""

    @wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        return watched(lambda: method(*arguments, **keywords))

    return cast(Method, call)


class WatchedGame(ExternalGame):
    """A game file's game in which each method that reaches the file raises `RulesError` at a hang.

    That costs some microseconds a call, unless the whole of a long job is itself `watched`.
    """

    initial = _watching(ExternalGame.initial)
    to_move = _watching(ExternalGame.to_move)
    unchecked_result = _watching(ExternalGame.unchecked_result)
    winner = _watching(ExternalGame.winner)
    cell = _watching(ExternalGame.cell)
    unchecked_square = _watching(ExternalGame.unchecked_square)
    pass_turn = _watching(ExternalGame.pass_turn)
    can_win_now = _watching(ExternalGame.can_win_now)
    move_name = _watching(ExternalGame.move_name)
    named_moves = _watching(ExternalGame.named_moves)
    grid = _watching(ExternalGame.grid)
    text = _watching(ExternalGame.text)
    canonical = _watching(ExternalGame.canonical)

    def own_moves(self, state: ExternalState) -> list[Any]:
        """The rules' own legal moves. Only the first call for a state reaches the file."""
        return watched(super().own_moves, state) if state.moves is None else state.moves
