"""The `game` that users' bots and evaluators are handed, at a game file or one of OpenSpiel's."""

import reprlib
import sys
from typing import Any

from plycourt_protocol.games.external.rules import Rules, Trail
from plycourt_protocol.games.interface import IllegalMove, Square

FIRST_SWEEP = 200  # states known, before those that nobody holds are first forgotten
MAX_KNOWN_STATES = 50_000

UNCHANGING_TYPES = (tuple, frozenset, int, str)
"""The moves of such a state are listed once. A bot may change any other kind of state in place."""


class _KnownState:
    """A state that users' code has had, with its legal moves once they have been listed."""

    __slots__ = ("moves", "own", "trail")

    def __init__(self, own: Any, trail: Trail | None) -> None:
        self.own, self.trail = own, trail
        self.moves: list[Any] | None = None


class CheckedRules:
    """Rules that refuse an illegal move, and know by which moves each state was reached.

    Somebody else's rules may do anything with an illegal move, even hang, so they never see one.
    When they fail with a legal one, the moves that led there let the referee try it for itself.
    Every other method and name is that of the rules.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._known: dict[int, _KnownState] = {}  # by the id of the rules' own state
        self._sweep_at = FIRST_SWEEP
        # Searches ask these at every node, and `__getattr__` is slow.
        self.to_move, self.winner = rules.to_move, rules.winner

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._rules, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return CheckedRules, (self._rules,)

    def initial(self) -> Any:
        """The position before the first move."""
        return self._remember(self._rules.initial(), ()).own

    def legal_moves(self, state: Any) -> list[Any]:
        """The legal moves, in a new list that the caller may change."""
        known = self._known.get(id(state)) or self._remember(state, None)
        if known.moves is None or not isinstance(state, UNCHANGING_TYPES):
            known.moves = self._rules.legal_moves(state)
        return known.moves.copy()  # which a bot may shuffle or shorten

    def is_over(self, state: Any) -> bool:
        """Whether the game has ended."""
        if isinstance(state, UNCHANGING_TYPES):  # a search usually asks for its moves next
            return not self.legal_moves(state)
        return self._rules.is_over(state)

    def result(self, state: Any, move: Any) -> Any:
        """The position after `move`. Raises `IllegalMove`."""
        known = self._known.get(id(state)) or self._remember(state, None)
        move = self._legal_move(known, move)
        trail = None if known.trail is None else (known.trail, move)
        return self._remember(self._rules.result(state, move), trail).own

    def square(self, state: Any, move: Any) -> Square:
        """The square on which a move would land. Raises `IllegalMove`."""
        known = self._known.get(id(state)) or self._remember(state, None)
        return self._rules.square(state, self._legal_move(known, move))

    def begin_turn(self, state: Any, trail: Trail) -> None:
        """Forget the last search, and learn how the position of this turn was reached."""
        self._known, self._sweep_at = {}, FIRST_SWEEP
        self._remember(state, trail)

    def trail_to(self, state: Any) -> Trail | None:
        """The moves that led to a state, or None if no legal moves are known to lead to it."""
        known = self._known.get(id(state))
        return None if known is None else known.trail

    def _legal_move(self, known: _KnownState, move: Any) -> Any:
        """The rules' own move that equals `move`, which may be one of numpy's numbers."""
        if known.moves is not None:
            try:
                return known.moves[known.moves.index(move)]
            except ValueError:  # a bot may have changed its state in place, so ask again
                pass
        moves = known.moves = self._rules.legal_moves(known.own)
        try:
            return moves[moves.index(move)]
        except ValueError:  # which comparing with a numpy array raises too
            raise _illegal_move_error(move, moves) from None

    def _remember(self, own: Any, trail: Trail | None) -> _KnownState:
        if len(self._known) >= self._sweep_at:
            self._sweep()
        known = self._known[id(own)] = _KnownState(own, trail)
        return known

    def _sweep(self) -> None:
        """Forget the states that nobody else holds, since no search can come back to them."""
        # One reference is ours, and one is the argument's. The list is a copy, since a bot's
        # other threads may add states meanwhile.
        held = [known for known in list(self._known.values()) if sys.getrefcount(known.own) > 2]
        if 2 * len(held) > MAX_KNOWN_STATES:
            # A table holds them all. The oldest are near the root, and the newest are in use.
            quarter = MAX_KNOWN_STATES // 4
            held = held[:quarter] + held[-quarter:]
        self._known = {id(known.own): known for known in held}
        self._sweep_at = max(FIRST_SWEEP, 2 * len(held))


def _illegal_move_error(move: Any, legal_moves: list[Any]) -> IllegalMove:
    if legal_moves:
        advice = f"choose from game.legal_moves(state), which is {reprlib.repr(legal_moves)}"
        return IllegalMove(f"move {reprlib.repr(move)} is illegal: {advice}")
    return IllegalMove(
        f"move {reprlib.repr(move)} is illegal: the game is over; test game.is_over(state) first"
    )
