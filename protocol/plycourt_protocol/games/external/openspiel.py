"""OpenSpiel's games, as `openspiel:hex,board_size=5` or `openspiel:hex(board_size=5)`."""

import re
from collections.abc import Hashable
from typing import Any

from plycourt_protocol.common.errors import InputError, RulesError, unknown
from plycourt_protocol.common.options import split_options, true_or_false
from plycourt_protocol.common.text import counted
from plycourt_protocol.games.external.rules import Rules
from plycourt_protocol.games.interface import NOBODY, IllegalMove, O, X

PREFIX = "openspiel:"

_IN_BRACKETS = re.compile(r"(\w+)\((.*)\)")


class SpielState:
    """One of OpenSpiel's states, wrapped so that it never changes and is hashed by its moves."""

    __slots__ = ("_spiel",)

    def __init__(self, spiel: Any) -> None:
        self._spiel = spiel

    @property
    def spiel(self) -> Any:
        """A copy of OpenSpiel's own state, with all of its methods."""
        return self._spiel.clone()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, SpielState) and self._spiel.history() == other._spiel.history()

    def __hash__(self) -> int:
        return hash(tuple(self._spiel.history()))

    def __repr__(self) -> str:
        return str(self._spiel)


class SpielRules(Rules):
    """The rules of one of OpenSpiel's games. A move is an action, and X is whoever moves first."""

    def __init__(self, text: str) -> None:
        """Load the game that a spec names. Raises `InputError` if it is unknown or unsuitable."""
        short_name, parameters = _read(text[len(PREFIX) :].strip())
        self.name = PREFIX + short_name
        written = {k: str(v).lower() if isinstance(v, bool) else v for k, v in parameters.items()}
        self.spec = ",".join([self.name, *(f"{k}={written[k]}" for k in sorted(written))])
        try:
            self._game = _library().load_game(short_name, parameters)
            _refuse_unsuitable(self.name, self._game)
            self._first = self._game.new_initial_state().current_player()
        except RuntimeError as error:
            raise InputError(f"OpenSpiel cannot load {self.spec}: {_brief(error)}") from None
        # Some games run a little past the length that they state.
        self.max_plies = 2 * self._game.max_game_length()
        self.about = f"{self._game.get_type().long_name}, by OpenSpiel's rules."

    def __reduce__(self) -> tuple[Any, ...]:
        return SpielRules, (self.spec,)

    def initial(self) -> SpielState:
        """The position before the first move."""
        return SpielState(self._game.new_initial_state())

    def ply(self, state: SpielState) -> int:
        """How many moves have been played."""
        return int(state._spiel.move_number())

    def to_move(self, state: SpielState) -> int:
        """The player whose turn it is: X or O."""
        return X if state._spiel.current_player() == self._first else O

    def legal_moves(self, state: SpielState) -> list[int]:
        """OpenSpiel's legal actions."""
        return list(state._spiel.legal_actions())

    def is_over(self, state: SpielState) -> bool:
        """Whether the game has ended."""
        return bool(state._spiel.is_terminal())

    def result(self, state: SpielState, move: int) -> SpielState:
        """The position after a legal action. Raises `RulesError` if OpenSpiel fails."""
        try:
            return SpielState(state._spiel.child(move))
        except RuntimeError as error:
            raise RulesError.of(self.name, _brief(error)) from error

    def winner(self, state: SpielState) -> int:
        """The player with the higher return, or NOBODY in a drawn or unfinished game."""
        returns = state._spiel.returns()
        lead = returns[self._first] - returns[1 - self._first]
        if lead == 0 or not self.is_over(state):
            return NOBODY
        return X if lead > 0 else O

    def move_name(self, move: int, state: SpielState | None = None) -> str:
        """OpenSpiel's name for an action, in `state` or else in the first position.

        A number that is no action of the game raises `IllegalMove`, since OpenSpiel may crash on
        it.
        """
        actions = self._game.num_distinct_actions()
        if move not in range(actions):
            raise IllegalMove(f"{move!r:.40} is not a move: the actions are 0 to {actions - 1}")
        return str((state or self.initial())._spiel.action_to_string(move))

    def canonical(self, state: SpielState) -> Hashable:
        """A key that positions share if they look alike and have the same player to move."""
        return str(state), self.to_move(state)


def _library() -> Any:
    try:
        import pyspiel
    except ImportError:
        raise InputError(
            'OpenSpiel\'s games need the extra "openspiel"; in a clone, run '
            '`scripts/setup openspiel`, or `pip install ".[openspiel]"`'
        ) from None
    return pyspiel


def _read(text: str) -> tuple[str, dict[str, Any]]:
    """The game's name and its parameters, each converted to the type of its default."""
    name, given = split_options(_IN_BRACKETS.sub(r"\1,\2", text, count=1))
    kinds = {kind.short_name: kind for kind in _library().registered_games()}
    name = name.lower().replace("-", "_")
    kind = kinds.get(name)
    if kind is None:
        raise unknown("OpenSpiel game", name, suitable_games())
    if not kind.default_loadable or "filename" in kind.parameter_specification:
        raise InputError(f"{PREFIX}{name} is no game by itself, but is made from another or a file")
    defaults = kind.parameter_specification
    parameters = {}
    for typed, value in given.items():
        key = typed.replace("-", "_")
        if key not in defaults:
            raise unknown(f"{PREFIX}{name} parameter", key, defaults)
        parse: Any = true_or_false if isinstance(defaults[key], bool) else type(defaults[key])
        try:
            parameters[key] = (parse if defaults[key] is not None else int)(value)
        except ValueError:
            raise InputError(
                f'{PREFIX}{name}: "{value}" will not do for {key}, whose default is {defaults[key]}'
            ) from None
    return name, parameters


def suitable_games() -> list[str]:
    """The names of OpenSpiel's games that Plycourt can play, in alphabetical order."""
    kinds = _library().registered_games()
    return sorted(k.short_name for k in kinds if k.default_loadable and not _objection(k, None))


def _refuse_unsuitable(name: str, game: Any) -> None:
    if objection := _objection(game.get_type(), game.num_players()):
        raise InputError(
            f"{name} {objection}; Plycourt plays games for two, who take turns, see everything and "
            "leave nothing to chance"
        )


def _objection(kind: Any, players: int | None) -> str | None:
    """Why Plycourt cannot play this kind of game, like `has chance`, or None if it can."""
    kinds = type(kind)
    is_for_two = players == 2 if players else kind.min_num_players <= 2 <= kind.max_num_players
    objections = {
        f"has {counted(players or 0, 'player')}": not is_for_two,
        "has chance": kind.chance_mode != kinds.ChanceMode.DETERMINISTIC,
        "has hidden information": kind.information != kinds.Information.PERFECT_INFORMATION,
        "has moves that are made at once": kind.dynamics != kinds.Dynamics.SEQUENTIAL,
        "is not zero-sum": kind.utility not in (kinds.Utility.ZERO_SUM, kinds.Utility.CONSTANT_SUM),
    }
    return " and ".join(text for text, applies in objections.items() if applies) or None


def _brief(error: Exception) -> str:
    return " ".join(str(error).split())[:300]
