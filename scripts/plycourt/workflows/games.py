"""Opening the game that `--game` names, and keeping a game file with its run.

Only the user's own words may name a file. Whoever opens a game passes it on to those who need it,
and a run keeps the file's text, so that `resume` plays by the same rules.
"""

import os
from collections.abc import Collection, Container, Sequence
from pathlib import Path

from msgspec import structs

from plycourt.workflows.notes import notify
from plycourt_client.adapters.agent_files import is_storable
from plycourt_client.adapters.sources import read_source
from plycourt_protocol.common.errors import InputError, RulesError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.external.chance import refuse_chance
from plycourt_protocol.games.external.game import ExternalGame
from plycourt_protocol.games.external.game_file import FileRules
from plycourt_protocol.games.external.hangs import watched
from plycourt_protocol.games.external.trials import require_repeatable
from plycourt_protocol.games.external.watched_game import WatchedGame
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import state_after
from plycourt_protocol.wire.positions import side_to_move, walk
from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.config import RunConfig
from plycourt_server.model.events import Notice
from plycourt_server.processes.versions import FileStore
from plycourt_server.store.results import Results

MAX_FILE_BYTES = 10**6


class OpenedFile(WatchedGame):
    """The game in a file that the user has named. It remembers where that file is."""

    def __init__(self, rules: FileRules, path: Path) -> None:
        super().__init__(rules)
        self.path = path


def open_game(text: str) -> Game:
    """The game that the user has named. Raises `InputError` or `RulesError`.

    A game file is run, and is refused if it uses chance or fails in a few random games.
    """
    return open_games([text])[0]


def open_games(texts: Sequence[str]) -> list[Game]:
    """Open several games. Files of one name are told apart by their folders, as `a/game.py`."""
    paths = {text: _path_of(text) for text in texts if names_a_file(text)}
    games: list[Game] = []
    for text in texts:
        if text in paths:
            name = _distinct_name(paths[text], paths.values())
            games.append(_open_file(name, _required_source(text), paths[text]))
        else:
            games.append(parse_game(text))
    return games


def as_offered(game: Game, menu: Container[str]) -> Game:
    """The same game under the name that a referee's menu has for it.

    A game file's name there may include its folder. Any other game is returned as it is.
    """
    if not isinstance(game, OpenedFile):
        return game
    assert game.source is not None
    name = next((name for name in _path_endings(game.path) if name in menu), game.spec)
    return OpenedFile(_rules_in(name, game.source), game.path)


def spec_of(text: str) -> str:
    """The spec under which a run saves this game. No file is run for it."""
    return _path_of(text).name if names_a_file(text) else parse_game(text).spec


def names_a_file(text: str) -> bool:
    """Whether a `--game` names a game file. Raises `InputError` if it gives the file options."""
    is_file = text.strip().lower().endswith(".py")
    if ".py," in text.lower() and not is_file:
        raise InputError(f'--game "{text}": a game file takes no options; set them in the file')
    return is_file


def load_game_file(text: str) -> tuple[ExternalGame, FileRules]:
    """Run a game file without trying it, for `check`, which reports on each trial by itself."""
    path = _path_of(text)
    rules = _rules_in(path.name, _required_source(text))
    return OpenedFile(rules, path), rules


def with_its_rules(config: RunConfig, game: Game, file_store: FileStore) -> RunConfig:
    """The config with its game's file, if it has one, so that the results file keeps that too."""
    if not isinstance(game, OpenedFile):
        return config
    assert game.source is not None
    digest = file_store.keep_text(game.path.name, game.source)
    return structs.replace(config, game_digest=digest, game_folder=str(game.path.parent))


def game_of(config: RunConfig, file_store: FileStore) -> Game:
    """The game of a run that is being played. This runs its game file, if it has one.

    The config must have come from `with_its_rules`, or have been through `reopen_game`.
    """
    kept = file_store.files_in(config.game_digest)
    return parse_game(config.game, (kept[0].content or b"").decode() if kept else None)


def reopen_game(results: Results, keep_changed: bool) -> tuple[RunConfig, list[Notice]]:
    """Open and try a saved run's game file. Returns the config to go on with, and any notices.

    The file is taken as it was saved. An edited file on the disk takes its place only if the user
    asks for that, or if the saved rules were found faulty. The saved games must then hold by it.
    """
    config = results.config
    kept = results.file_store.files_in(config.game_digest)
    if not kept:
        return config, []
    saved_source = (kept[0].content or b"").decode()
    path = Path(config.game_folder or "", kept[0].name)
    source = _read(path)
    is_edited = source not in (None, saved_source)
    if not (is_edited and (keep_changed or results.met_an_error_in_the_rules())):
        _open_file(config.game, saved_source, path)
        if is_edited:
            way_out = ", unless you add --keep-changed" if config.plan.can_keep_changed else ""
            notify(f"{path} has changed; the game goes on as it was{way_out}")
        return config, []
    game = _open_file(config.game, source or "", path)
    _require_run_to_hold(game, results)
    changed = f"{config.game} changed during the run; the games before are legal by its new rules"
    notify(changed)
    return with_its_rules(config, game, results.file_store), [Notice("changed", changed)]


def _require_run_to_hold(game: OpenedFile, results: Results) -> None:
    """Raise `InputError` unless the saved games and the openings are legal by these new rules."""
    for result in results.games():
        if not watched(_still_holds, game, result):
            raise InputError(
                f"game {result.id} could not have been played by the rules that {game.path} now "
                "has; start a new run"
            )
    for opening in results.config.openings:
        try:
            state_after(game, opening)
        except InputError as error:
            raise InputError(f"an opening is no longer legal ({error}); start a new run") from None


def _open_file(name: str, source: str, path: Path) -> OpenedFile:
    """Run a game file's source, and put it through the trials that come before any game."""
    rules = _rules_in(name, source)
    game = OpenedFile(rules, path)
    refuse_chance(rules)
    watched(require_repeatable, game, rules)
    return game


def _rules_in(name: str, source: str) -> FileRules:
    """Run a source through `parse_game`, whose cache spares the referee from running it again."""
    game = parse_game(name, source)
    assert isinstance(game, ExternalGame)
    assert isinstance(game.rules, FileRules)
    return game.rules


def _distinct_name(path: Path, paths: Collection[Path]) -> str:
    """The shortest ending of a path that is no ending of any other of these `paths`."""
    shared = {name for other in paths if other != path for name in _path_endings(other)}
    return next((name for name in _path_endings(path) if name not in shared), path.as_posix())


def _path_endings(path: Path) -> list[str]:
    """The endings of a path, shortest first: `game.py`, `a/game.py` and so on."""
    return ["/".join(path.parts[-length:]) for length in range(1, len(path.parts))]


def _path_of(text: str) -> Path:
    path = Path(os.path.abspath(Path(text.strip()).expanduser()))  # noqa: PTH100
    if not is_storable(str(path)):
        raise InputError(f"the name {str(path)!a} is not UTF-8; rename it")
    return path


def _required_source(text: str) -> str:
    if (source := _read(_path_of(text))) is None:
        raise InputError(f'there is no game file "{text.strip()}" (looked for {_path_of(text)})')
    return source


def _still_holds(game: Game, result: GameResult) -> bool:
    """Whether a saved game has the same legal moves, movers and ending by these rules."""
    try:
        *earlier, last = (state for state, _ in walk(game, result.moves))
    except (InputError, RulesError):
        return False
    is_alike = "".join(side_to_move(game, state) for state in earlier) == result.sides
    ending = (game.is_over(last), (None, "X", "O")[game.winner(last)])
    return is_alike and (result.reason != "normal" or ending == (True, result.winner))


def _read(path: Path) -> str | None:
    """The text of a game file, or None if there is no such file."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises on a long name
        return None
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name} is too large for a game file")
    return read_source(path)
