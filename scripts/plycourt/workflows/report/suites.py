"""Making a suite of positions, for `check --positions`, out of an agent's graded mistakes."""

from collections.abc import Iterable
from time import perf_counter
from typing import NamedTuple

from plycourt.workflows.check.suite import MAX_POSITIONS
from plycourt.workflows.notes import notify
from plycourt_agents.solver.prover import Allowance
from plycourt_agents.solver.solver import Solver
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.games.notation import state_after
from plycourt_server.reports.grades import OPPOSITE, GameValue, final_value
from plycourt_server.reports.mistakes import GradedMistake

SOLVING_SECONDS = 60.0


class Suite(NamedTuple):
    """A suite that is ready to be written: its game's spec, its size, and the file's text."""

    game: str
    positions: int
    text: str


def suite_of_mistakes(mistakes: Iterable[GradedMistake]) -> Suite:
    """Make a suite of the positions in which these mistakes were made.

    A grade names only one better move, but a test must accept every right one, so each legal move
    is solved. Raises `InputError` if there are no mistakes.
    """
    found = list(mistakes)
    if not found:
        raise InputError("none of the graded moves was a mistake, so there is no suite to write")
    game = parse_game(found[0].result.game)
    distinct: dict[State, GradedMistake] = {}
    for each in (each for each in found if each.result.game == game.spec):
        distinct.setdefault(state_after(game, each.moves_before), each)
    solver, lines = Solver(game), list[str]()
    allowance = Allowance(deadline=perf_counter() + SOLVING_SECONDS)
    # The latest are the quickest to solve.
    for state, each in sorted(distinct.items(), key=lambda item: -item[1].grade.ply):
        values = {m: _value_of(solver, game, state, m, allowance) for m in game.legal_moves(state)}
        if None in values.values() or len(lines) == MAX_POSITIONS:
            break
        right = sorted(game.move_name(m) for m, v in values.items() if v == each.grade.before)
        source = f"game {each.result.id}: {each.grade.move} loses the {each.grade.before}"
        lines.append(f"{' '.join(each.moves_before) or '[]'}: {' '.join(right)}  # {source}\n")
    others = sum(each.result.game != game.spec for each in found)
    if left := len(distinct) - len(lines) + others:
        limits = f"one game, {MAX_POSITIONS:,} positions and {SOLVING_SECONDS:.0f} s of solving"
        notify(f"{counted(left, 'mistake is', 'mistakes are')} left out; the limits are {limits}")
    heading = f"# {game.spec}: the moves so far, and then every move that keeps the value\n"
    return Suite(game.spec, len(lines), heading + "".join(lines))


def _value_of(
    solver: Solver, game: Game, state: State, move: int, allowance: Allowance
) -> GameValue | None:
    if game.is_over(after := game.result(state, move)):
        return OPPOSITE[final_value(game, after)]
    outcome = solver.prove(after, allowance, distance=False).outcome
    return outcome and OPPOSITE[outcome]
