"""The agent that plays perfectly, where it has the time."""

from typing import TYPE_CHECKING

from plycourt_agents.arrays import check_size
from plycourt_agents.kinds import COMPILED, Kind
from plycourt_agents.player import Player
from plycourt_agents.solver.support import DEFAULT_TABLE, MOST_THREADS, check_game, check_table
from plycourt_protocol.games.interface import Game
from plycourt_protocol.options import Option, true_or_false, whole_number
from plycourt_protocol.units import parse_size

if TYPE_CHECKING:
    from plycourt_agents.specs import AgentSpec

OPTIONS = (
    Option("table", parse_size, DEFAULT_TABLE, "memory for the transposition table, like 64MB"),
    Option("threads", whole_number(1, MOST_THREADS), 1, "threads that search, sharing the table"),
    Option("book", true_or_false, True, "false leaves the opening book shut"),
    COMPILED,
)


def check(spec: "AgentSpec", game: Game) -> None:
    check_game(game)
    check_table(game, spec.options["table"])
    check_size(spec, "table")


def load(spec: "AgentSpec", game: Game) -> Player:
    from plycourt_agents.native import interpreted_note
    from plycourt_agents.solver.player import SolverPlayer
    from plycourt_agents.solver.solver import Solver
    from plycourt_agents.specs import load_player, parse_agent

    solver = Solver(game, **spec.options)
    guesser = load_player(parse_agent(f"alpha-beta,compiled={solver.compiled}", game), game)
    reason = solver.why_interpreted
    return SolverPlayer(solver, guesser, [interpreted_note(spec.name, reason)] if reason else [])


KINDS = (Kind("solver", "perfect play, with the distance to the end", load, OPTIONS, check=check),)
