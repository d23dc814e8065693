"""The checks of a game file, by random play."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from time import monotonic

from plycourt.workflows.check.findings import Finding
from plycourt.workflows.games import load_game_file
from plycourt_agents.evaluators import default_evaluator, evaluators_of
from plycourt_client.adapters.interfaces import interface_of
from plycourt_client.adapters.sources import definitions, parse
from plycourt_protocol.common.errors import InputError, RulesError
from plycourt_protocol.common.text import counted
from plycourt_protocol.games.external.chance import refuse_chance
from plycourt_protocol.games.external.game import ExternalGame
from plycourt_protocol.games.external.game_file import REQUIRED
from plycourt_protocol.games.external.hangs import watched
from plycourt_protocol.games.external.trials import random_game, require_repeatable
from plycourt_protocol.games.interface import NOBODY, O, X

MAX_GAMES = 500
MAX_SECONDS = 5.0
REPEATED_GAMES = 5


def is_game_file(text: str) -> bool:
    """Whether a path names a game file rather than a bot. The file is read, but not run.

    A file that lacks a function or two is still meant as a game.
    """
    path = Path(text.strip()).expanduser()
    if path.suffix.lower() != ".py" or (tree := parse(path)) is None:
        return False
    names = dict(definitions(tree)).keys()
    return len(names & REQUIRED) >= 3 and "initial" in names and not interface_of(path)


def check_rules(path: Path) -> Iterator[Finding]:
    """Check a game file, with a finding for each step. An error in a step ends the check."""
    title = "loads, with the five functions"
    try:
        game, rules = load_game_file(str(path))
        yield Finding("ok", title)
        title = "uses no chance"
        refuse_chance(rules)
        yield Finding("ok", title)
        title = "plays random games to their end"
        yield from watched(list, _random_games(game, title))
        title = "gives the same game for the same moves"
        watched(require_repeatable, game, rules)
        yield watched(_repeats, game, title)
        title = "has an evaluator"
        yield watched(_evaluator, game, title)
    except InputError as error:
        yield Finding("FAIL", title, str(error))
    except RulesError as error:
        yield Finding("FAIL", title, error.what or str(error))


def _random_games(game: ExternalGame, title: str) -> Iterator[Finding]:
    chance = Random(0)
    deadline = monotonic() + MAX_SECONDS
    ends = [random_game(game, chance)]
    while len(ends) < MAX_GAMES and monotonic() < deadline:
        ends.append(random_game(game, chance))
    plies = [end.ply for end in ends]
    wins = Counter(map(game.winner, ends))
    outcomes = f"X won {wins[X]:,}, O won {wins[O]:,}, and {wins[NOBODY]:,} were drawn"
    lengths = f"{counted(len(ends), 'game')} of {min(plies):,} to {max(plies):,} plies"
    yield Finding("ok", title, f"{lengths}; {outcomes}")
    if not (wins[X] and wins[O]):
        yield Finding("warn", "lets either side win", f"{outcomes}; is `winner` right?")


def _repeats(game: ExternalGame, title: str) -> Finding:
    for seed in range(REPEATED_GAMES):
        if random_game(game, Random(seed)) != random_game(game, Random(seed)):
            return Finding(
                "FAIL",
                title,
                "two plays of one game end in unequal states. The rules must use no chance and "
                "no variable that changes, and a state that is an object needs __eq__ and __hash__",
            )
    return Finding("ok", title)


def _evaluator(game: ExternalGame, title: str) -> Finding:
    name = default_evaluator(game)
    if name == "none":
        return Finding("note", title, "no; searches see only the wins and losses within reach")
    chance = Random(0)
    evaluate = evaluators_of(game)[name]
    for _ in range(REPEATED_GAMES):
        state = game.initial()
        while moves := game.legal_moves(state):
            evaluate(game, state)
            state = game.result(state, chance.choice(moves))
    return Finding("ok", title)
