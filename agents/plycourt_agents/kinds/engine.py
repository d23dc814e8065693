"""The agent that adds the techniques of chess programs to alpha-beta."""

from dataclasses import replace

from plycourt_agents.engine.memory import Engine, squares
from plycourt_agents.engine.search import search
from plycourt_agents.evaluators import default_evaluator, load_evaluator
from plycourt_agents.evaluators.user import require_compilable
from plycourt_agents.kinds.kind import COMPILED, AgentSpec, Kind, check_size
from plycourt_agents.native import CannotCompile, compile_function, interpreted_note
from plycourt_agents.native.arrays import for_interpreter, zeros
from plycourt_agents.player import Player
from plycourt_agents.search.player import nodes_per_clock_reading
from plycourt_protocol.games.interface import Game
from plycourt_protocol.options import Option, true_or_false
from plycourt_protocol.units import parse_size

DEFAULT_TABLE = 32 * 10**6

SWITCHES = {
    "deepening": "iterative deepening; false goes straight to the depth limit",
    "pvs": "principal-variation search, with null windows",
    "history": "order moves by the cut-offs that they have caused",
    "killers": "at the last ply, try first the move that last cut off",
    "wins": "look for a win in one before trying any move",
    "pacing": "on a clock, give hard moves more time than easy ones",
}


def _parse_table(text: str) -> int:
    return 0 if text.lower() in ("false", "no", "off", "0") else parse_size(text)


OPTIONS = (
    Option(
        "table", _parse_table, None, "the transposition table: a size (32MB unless given) or false"
    ),
    *(Option(name, true_or_false, True, about) for name, about in SWITCHES.items()),
    COMPILED,
)


def check(spec: AgentSpec, game: Game) -> None:
    if spec.options["table"]:
        check_size(spec, "table")


def load(spec: AgentSpec, game: Game) -> Player:
    from plycourt_agents.engine.player import EnginePlayer

    engine, options = _new_engine(spec, game), spec.options
    player = EnginePlayer(search, for_interpreter(engine), options["deepening"], options["pacing"])
    player.new_game(0)
    if not options["compiled"]:
        return player
    try:
        if spec.files:
            require_compilable(engine.evaluate, game)
        fast = compile_function(search, engine, game.initial(), 1, 0.0, 0.0)
    except CannotCompile as reason:
        return replace(player, notes=[interpreted_note(spec.name, reason)])
    engine.check_every = nodes_per_clock_reading(bool(spec.files))
    return replace(player, search=fast, settings=engine, compiled=True)


def _new_engine(spec: AgentSpec, game: Game) -> Engine:
    options = spec.options
    size = DEFAULT_TABLE if options["table"] is None else options["table"]
    table = zeros(size // 8)
    return Engine(
        game,
        load_evaluator(spec.evaluator, game),
        use_table=size > 0,
        use_pvs=options["pvs"],
        use_killers=options["killers"],
        use_history=options["history"],
        use_wins=options["wins"],
        entries=table,
        values=table.view("float64"),
        killers=zeros(squares(game)),
        history=zeros(2 * squares(game)),
        ranks=zeros(squares(game) ** 2),
    )


SUMMARY = "alpha-beta with a table, move ordering and more"
KIND = Kind("engine", SUMMARY, load, OPTIONS, default_evaluator, check)
