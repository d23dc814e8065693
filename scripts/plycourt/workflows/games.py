"""`--game` as its user gives it, which alone may name a file; and that file's place in a run."""

import os
from collections.abc import Callable
from pathlib import Path
from random import Random

from msgspec import structs

from plycourt_agents.adapters.agent_files import is_storable
from plycourt_agents.adapters.sources import read_source
from plycourt_protocol.errors import InputError, RulesError
from plycourt_protocol.games import open_game_file, parse_game, source_of
from plycourt_protocol.games.external import ExternalGame
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import state_after
from plycourt_protocol.games.trials import random_game
from plycourt_protocol.positions import side_to_move, walk
from plycourt_protocol.records import GameResult
from plycourt_server.model.config import League, RunConfig
from plycourt_server.model.events import Notice
from plycourt_server.processes import versions
from plycourt_server.store.results import Results

LARGEST_FILE = 10**6

_folders: dict[str, Path] = {}


def open_game(text: str) -> Game:
    """A game file is run, and tried on one random game. Raises `InputError` or `RulesError`."""
    if not names_a_file(text):
        return parse_game(text)
    game = load_game_file(Path(text.strip()))
    random_game(game, Random(0))
    return game


def names_a_file(text: str) -> bool:
    if ".py," in text.lower() and not text.strip().lower().endswith(".py"):
        raise InputError(f'--game "{text}": a game file takes no options; set them in the file')
    return text.strip().lower().endswith(".py")


def load_game_file(typed: Path) -> ExternalGame:
    path = Path(os.path.abspath(typed.expanduser()))  # noqa: PTH100
    if not is_storable(str(path)):
        raise InputError(f"the name {str(path)!a} is not UTF-8; rename it")
    if (source := _read(path)) is None:
        raise InputError(f'there is no game file "{typed}" (looked for {path})')
    game = open_game_file(path.name, source)
    assert isinstance(game, ExternalGame)
    _folders[game.spec] = path.parent
    return game


def with_its_rules(config: RunConfig) -> RunConfig:
    if (source := source_of(config.game)) is None:
        return config
    digest, folder = versions.keep_text(config.game, source), _folders.get(config.game)
    return structs.replace(config, game_digest=digest, game_folder=folder and str(folder))


def reopen_game(
    results: Results, keep_changed: bool, notify: Callable[[str], None]
) -> tuple[RunConfig, list[Notice]]:
    """For `resume`. The file is taken as it entered, unless that was found to be faulty."""
    config = results.config
    if not (kept := versions.files_in(config.game_digest)):
        return config, []
    entered, path = (kept[0].content or b"").decode(), Path(config.game_folder or "", config.game)
    is_edited = _read(path) not in (None, entered)
    if not (is_edited and (keep_changed or results.met_an_error_in_the_rules())):
        open_game_file(config.game, entered)
        if is_edited:
            way_out = "" if isinstance(config.plan, League) else ", unless you add --keep-changed"
            notify(f"{path} has changed; the game goes on as it was{way_out}")
        return config, []
    game = open_game(str(path))
    for result in results.games():
        if not _still_holds(game, result):
            raise InputError(
                f"game {result.id} could not have been played by the rules that {path} now has; "
                "start a new run"
            )
    for opening in config.openings:
        try:
            state_after(game, opening)
        except InputError as error:
            raise InputError(f"an opening is no longer legal ({error}); start a new run") from None
    changed = f"{config.game} changed during the run; the games before are legal by its new rules"
    notify(changed)
    return with_its_rules(config), [Notice("changed", changed)]


def _still_holds(game: Game, result: GameResult) -> bool:
    try:
        *earlier, last = (state for state, _ in walk(game, result.moves))
    except (InputError, RulesError):
        return False
    is_alike = "".join(side_to_move(game, state) for state in earlier) == result.sides
    ending = (game.is_over(last), (None, "X", "O")[game.winner(last)])
    return is_alike and (result.reason != "normal" or ending == (True, result.winner))


def _read(path: Path) -> str | None:
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a long name
        return None
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(f"{path.name} is too large for a game file")
    return read_source(path)
