"""The two assignments as programs: a heading, the code that they reach, and a call to start it."""

from collections.abc import Callable, Iterable, Mapping
from textwrap import fill
from typing import Any, NamedTuple

from plycourt.workflows.play import whole_game_depth
from plycourt.workflows.standalone.reach import Reach, Section
from plycourt.workflows.standalone.sources import Import
from plycourt_agents.evaluators import EVALUATORS, default_evaluator
from plycourt_agents.search.algorithms import ALGORITHMS
from plycourt_agents.specs import default_agents
from plycourt_agents.terminal.experiment import run_experiment
from plycourt_agents.terminal.offline import play_against_computer
from plycourt_protocol import __version__
from plycourt_protocol.games import GAMES, default_depth
from plycourt_protocol.games.interface import Game
from plycourt_protocol.options import read_options, split_options

INTERPRETED_DEPTH = 4  # at which the interpreter plays six games of Connect Four in seconds
WIDTH = 100


class Program(NamedTuple):
    about: str
    imports: str
    sections: list[Section]
    call: str


def usual_depth(game: Game) -> int:
    return whole_game_depth(game) or min(INTERPRETED_DEPTH, default_depth(game))


def play_program(game: Game, depth: int) -> Program:
    algorithm, evaluate = ALGORITHMS["alpha-beta"], EVALUATORS[game.name][default_evaluator(game)]
    perfect = depth >= game.cols * game.rows
    about = (
        "You are Player 1. Before each of your moves the program suggests one, which Enter plays, "
        f"and then it makes Player 2's. Both come from ALPHA-BETA-SEARCH, looking {depth} plies "
        f"ahead{', which is to the end of the game, so they are the best there are' * perfect}."
    )
    arguments = f"{_game_code(game)}, {algorithm.__name__}, {evaluate.__name__}, depth={depth}"
    call = f"{play_against_computer.__name__}({arguments})"
    roots = (evaluate, algorithm, play_against_computer)
    return _program(game, "against the computer", about, roots, call)


def study_program(game: Game, depth: int) -> Program:
    kinds = dict.fromkeys(agent.partition("+")[0] for agent in default_agents(game))
    algorithms, evaluators = {kind: ALGORITHMS[kind] for kind in kinds}, EVALUATORS[game.name]
    about = (
        f"Each algorithm ({', '.join(algorithms)}) plays one game with each evaluator "
        f"({', '.join(evaluators)}). The program shows the games, and then a table of their path "
        "length, nodes generated and expanded, time, memory and result."
    )
    arguments = [_game_code(game), _table(algorithms), _table(evaluators), f"depth={depth}"]
    call = f"{run_experiment.__name__}(\n" + "".join(f"    {each},\n" for each in arguments) + ")"
    roots: list[Callable[..., Any]] = [*evaluators.values(), *algorithms.values(), run_experiment]
    return _program(game, "with each algorithm and evaluator", about, roots, call)


def _program(
    game: Game, subtitle: str, about: str, roots: Iterable[Callable[..., Any]], call: str
) -> Program:
    entry = GAMES[game.name]
    reach = Reach([entry.build, *roots])
    paragraphs = [
        f"{entry.summary.partition(':')[0]} {subtitle}.",
        about,
        "It needs Python 3.11 or later, and only the standard library. Its last lines start it.",
        f"Generated from the sources of Plycourt {__version__}, which is under the MIT licence.",
    ]
    about = "\n\n".join(fill(paragraph, WIDTH, break_on_hyphens=False) for paragraph in paragraphs)
    return Program(about, _import_lines(reach.imports), reach.sections(), call)


def _game_code(game: Game) -> str:
    entry = GAMES[game.name]
    options = read_options(game.name, split_options(game.spec)[1], entry.options)
    arguments = ", ".join(f"{name}={value!r}" for name, value in options.items())
    return f"{entry.build.__name__}({arguments})".replace("'", '"')


def _table(functions: Mapping[str, Callable[..., Any]]) -> str:
    return "{" + ", ".join(f'"{name}": {each.__name__}' for name, each in functions.items()) + "}"


def _import_lines(imports: Iterable[Import]) -> str:
    whole: list[str] = []
    parts: dict[str, list[str]] = {}
    for module, name, alias in imports:
        word = (name or module) + (f" as {alias}" if alias else "")
        (whole if name is None else parts.setdefault(module, [])).append(word)
    lines = [f"import {module}" for module in sorted(whole)]
    lines += [
        f"from {module} import {', '.join(sorted(parts[module]))}" for module in sorted(parts)
    ]
    return "\n".join(lines)
