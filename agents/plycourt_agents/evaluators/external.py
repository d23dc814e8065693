"""Evaluators and strategy files for an external game: a game file, or one of OpenSpiel's."""

from collections.abc import Iterable
from typing import Any

from plycourt_agents.evaluators.finding import named_for, names_reached_from
from plycourt_agents.evaluators.user import Procedures, is_number
from plycourt_agents.search.scores import STRONGEST_ESTIMATE
from plycourt_agents.search.strategy import Evaluate
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games.external.game import ExternalGame, ExternalState
from plycourt_protocol.games.external.game_file import OPTIONAL, REQUIRED, FileRules
from plycourt_protocol.games.interface import Game, State


def none(game: Game, state: State) -> int:
    """Every unfinished position scores 0, so a search sees only wins and losses within reach."""
    return 0


def evaluators_for(game: Game) -> dict[str, Evaluate]:
    """Return a game's evaluators by name: `none`, then `own` if its file defines `evaluate`."""
    assert isinstance(game, ExternalGame)
    rules = game.rules
    if not isinstance(rules, FileRules):
        return {"none": none}
    evaluate = rules.names.get("evaluate")
    if not callable(evaluate):
        _refuse_other_spellings(rules)
        return {"none": none}
    if not rules.can_evaluate:
        raise InputError(f"evaluate in {game.name} must be `def evaluate(state)`")

    def own(game: ExternalGame, state: ExternalState) -> float:
        value = rules.evaluate_state(state.own)
        if not is_number(value):
            raise game.failure(f"evaluate returned {value!r:.40} for {state!r:.200}, not a number")
        return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))

    own.__doc__, own.__wrapped__ = evaluate.__doc__, evaluate  # type: ignore[attr-defined]
    return {"none": none, "own": own}


def _refuse_other_spellings(rules: FileRules) -> None:
    """Raise `InputError` if a game file's evaluator is called STATIC, say, and so would be lost."""
    helpers = names_reached_from([*REQUIRED, *OPTIONAL], rules.names)
    for name in named_for("evaluate", rules.names):
        if name not in helpers:
            raise InputError(
                f"{name} in {rules.name} is never used; if it is the game's evaluator, write "
                "`def evaluate(state)`, and otherwise remove it"
            )


def in_its_own_terms(own: Procedures) -> Procedures:
    """Wrap a strategy file's functions to take and return the game's own states and moves."""
    evaluate, move_gen, deep_enough = own.evaluate, own.move_gen, own.deep_enough

    def list_moves(game: ExternalGame, state: ExternalState) -> Any:
        moves = move_gen(game.checked_rules, state.own)  # type: ignore[misc]
        if not isinstance(moves, Iterable):
            return moves
        found = ((game.move_for(state, move), move) for move in moves)
        return [_NotLegal(move) if place is None else place for place, move in found]

    def is_deep(game: ExternalGame, state: ExternalState, depth: int, limit: int) -> Any:
        return deep_enough(game.checked_rules, state.own, depth, limit)  # type: ignore[misc]

    return own._replace(
        evaluate=lambda game, state, searcher: evaluate(game.checked_rules, state.own, searcher),
        move_gen=list_moves if move_gen else None,
        deep_enough=is_deep if deep_enough else None,
    )


class _NotLegal:
    """An illegal move from `move_gen`. It prints as that move, but cannot pass for an index."""

    def __init__(self, value: object) -> None:
        self._value = value

    def __repr__(self) -> str:
        return repr(self._value)
