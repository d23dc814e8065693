"""The agent that plays perfectly, where it has the time."""

from dataclasses import replace

from plycourt_agents.kinds import engine, textbook
from plycourt_agents.kinds.kind import COMPILED, AgentKind, AgentSpec, check_size
from plycourt_agents.solver.support import DEFAULT_TABLE, MAX_THREADS, check_game, check_table
from plycourt_client.player import Player
from plycourt_protocol.common.options import Option, read_options, true_or_false, whole_number
from plycourt_protocol.common.units import parse_size
from plycourt_protocol.games.interface import Game

OPTIONS = (
    Option("table", parse_size, DEFAULT_TABLE, "memory for the transposition table, like 64MB"),
    Option("threads", whole_number(1, MAX_THREADS), 1, "threads that search, sharing the table"),
    Option("book", true_or_false, True, "false leaves the opening book shut"),
    COMPILED,
)


def check(spec: AgentSpec, game: Game) -> None:
    """Raise `InputError` if the game is too large to solve, or the table's size does not suit."""
    if game.traits.moves_use_up_squares:
        check_game(game)
        check_table(game, spec.options["table"])
    check_size(spec, "table")


def load(spec: AgentSpec, game: Game) -> Player:
    """Load the solver, with an alpha-beta search to guess where it runs out of time.

    A game that the solver's own searches do not fit is given to `engine`, with no depth limit.
    """
    from plycourt_agents.native import interpreted_note
    from plycourt_agents.solver.player import SolverPlayer, ToTheEnd
    from plycourt_agents.solver.solver import Solver

    if not game.traits.moves_use_up_squares:
        options = read_options("engine", {}, engine.OPTIONS)
        options |= {name: spec.options[name] for name in ("table", "compiled")}
        return ToTheEnd(engine.load(replace(spec, options=options), game))
    solver = Solver(game, **spec.options)
    options = read_options("alpha-beta", {"compiled": str(solver.compiled)}, textbook.OPTIONS)
    guesser = textbook.load(replace(spec, kind="alpha-beta", options=options), game)
    reason = solver.why_interpreted
    return SolverPlayer(solver, guesser, [interpreted_note(spec.name, reason)] if reason else [])


KINDS = (
    AgentKind("solver", "perfect play, with the distance to the end", load, OPTIONS, check=check),
)
