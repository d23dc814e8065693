"""The checks on a user's evaluator. Compiled code cannot describe a position, so it says less."""

from typing import Any

from plycourt_agents.evaluators.user import checked_estimate
from plycourt_agents.native.stand_ins import stands_in_for
from plycourt_agents.search.scores import STRONGEST_ESTIMATE
from plycourt_protocol.errors import InputError

_FAILED = "evaluate raised an error or returned None; add compiled=false to see where"
_NAN = "evaluate returned NaN, not a number; add compiled=false to see for which position"


@stands_in_for(checked_estimate)
def _checked_estimate(evaluate: Any, file: str, game: Any, state: Any) -> float:
    try:
        value = evaluate(game, state) * 1.0
    except Exception:
        raise InputError(_FAILED)  # noqa: B904 - numba has no `from`
    if value != value:
        raise InputError(_NAN)
    return float(max(-STRONGEST_ESTIMATE, min(value, STRONGEST_ESTIMATE)))
