"""The three textbook searches as agents."""

from dataclasses import replace
from math import nan

from plycourt_agents.evaluators import default_evaluator, load_evaluator
from plycourt_agents.evaluators.user import require_compilable
from plycourt_agents.kinds.kind import COMPILED, AgentSpec, Kind
from plycourt_agents.native import CannotCompile, compile_function, interpreted_note
from plycourt_agents.search.algorithms import ALGORITHMS
from plycourt_agents.search.bookkeeping import Search
from plycourt_agents.search.player import TextbookPlayer, nodes_per_clock_reading
from plycourt_agents.search.scores import INFINITY
from plycourt_protocol.errors import InputError
from plycourt_protocol.games.connect_four import ConnectFour
from plycourt_protocol.games.interface import Game
from plycourt_protocol.options import Option, one_of, whole_number


def _parse_margin(text: str) -> float:
    try:
        margin = float(text)
    except ValueError:
        margin = nan
    if not 0 <= margin < INFINITY:
        raise InputError(f'"{text}" is not a number from 0 up')
    return margin


def _parse_order(text: str) -> str:
    return one_of("centre", "left")(text.lower().replace("center", "centre"))


OPTIONS = (
    Option("order", _parse_order, None, "Connect Four's move order: centre (the default) or left"),
    Option("margin", _parse_margin, None, "stop a line that looks this much worse than the root"),
    Option("extend", whole_number(0, 32), 0, "plies to add while a win is threatened"),
    COMPILED,
)


def check(spec: AgentSpec, game: Game) -> None:
    if spec.options["order"] == "centre" and not isinstance(game, ConnectFour):
        raise InputError(f"order=centre is for connect4; {game.name} lists its moves from a1 on")


def load_interpreted(spec: AgentSpec, game: Game) -> TextbookPlayer:
    if spec.options["order"] == "left" and isinstance(game, ConnectFour):
        game = game.left_to_right()
    margin = spec.options["margin"]
    settings = Search(
        game,
        load_evaluator(spec.evaluator, game),
        margin=INFINITY if margin is None else margin,
        extend=spec.options["extend"],
    )
    return TextbookPlayer(ALGORITHMS[spec.kind], settings)


def load(spec: AgentSpec, game: Game) -> TextbookPlayer:
    player = load_interpreted(spec, game)
    if not spec.options["compiled"]:
        return player
    try:
        if spec.files:
            require_compilable(player.settings.evaluate, player.settings.game)
        algorithm = compile_function(player.algorithm, player.settings, game.initial())
    except CannotCompile as reason:
        return replace(player, notes=[interpreted_note(spec.name, reason)])
    settings = replace(player.settings, check_every=nodes_per_clock_reading(bool(spec.files)))
    return TextbookPlayer(algorithm, settings, compiled=True)


KINDS = tuple(
    Kind(name, summary, load, OPTIONS, default_evaluator, check)
    for name, summary in {
        "minimax-ab": "Rich & Knight's MINIMAX-A-B",
        "alpha-beta": "Russell & Norvig's ALPHA-BETA-SEARCH",
        "minimax": "minimax without pruning, the baseline",
    }.items()
)
