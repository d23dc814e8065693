"""`--game` as its user gives it, which alone may name a file; and that file's place in a run."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from msgspec import structs

from plycourt.workflows.notes import notify
from plycourt_client.adapters.agent_files import is_storable
from plycourt_client.adapters.sources import read_source
from plycourt_protocol.common.errors import InputError, RulesError
from plycourt_protocol.games import is_free_for, open_game_file, parse_game, source_of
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
from plycourt_server.model.config import League, RunConfig
from plycourt_server.model.events import Notice
from plycourt_server.processes.versions import FileStore
from plycourt_server.store.results import Results

LARGEST_FILE = 10**6

_paths: dict[str, Path] = {}  # of each game file that has been opened, by its spec


class OpenedFile(WatchedGame):
    """The game in a file that the user has named. It remembers where that file is."""

    def __init__(self, rules: FileRules, path: Path) -> None:
        super().__init__(rules)
        self.path = path


def open_game(text: str) -> Game:
    """The game, which `parse_game` gives for its `spec` from now on.

    A game file is run and tried first. Raises `InputError` or `RulesError`.
    """
    return open_games([text])[0]


def open_games(texts: Sequence[str]) -> list[Game]:
    """The same for several. Files of one name are told apart by their folders, as `a/game.py`."""
    paths = {text: _path_of(text) for text in texts if names_a_file(text)}
    games = []
    for text in texts:
        if text in paths:
            source = _required_source(text)
            names = _names_for(paths[text], others=paths.values())
            name = next(name for name in names if is_free_for(name, source))
            games.append(_open(name, source, paths[text]))
        else:
            games.append(parse_game(text))
    return games


def as_offered(game: Game, menu: Container[str]) -> Game:
    """A game file under the name that a referee's menu has for it, which may include its folder."""
    if not isinstance(game, OpenedFile):
        return game
    assert game.source is not None
    name = next((name for name in _path_endings(game.path) if name in menu), game.spec)
    _paths[name] = game.path
    open_game_file(name, game.source)
    return OpenedFile(_load(name, game.source)[1], game.path)


def spec_of(text: str) -> str:
    """The spec under which a run saves this game. No file is run for it."""
    return _path_of(text).name if names_a_file(text) else parse_game(text).spec


def names_a_file(text: str) -> bool:
    if ".py," in text.lower() and not text.strip().lower().endswith(".py"):
        raise InputError(f'--game "{text}": a game file takes no options; set them in the file')
    return text.strip().lower().endswith(".py")


def load_game_file(text: str) -> tuple[ExternalGame, FileRules]:
    """Run a game file for the caller alone: `parse_game` does not learn its name."""
    return _load(_path_of(text).name, _required_source(text))


def try_game_file(text: str) -> ExternalGame:
    """The same, once it has passed the trials that come before any game."""
    return _try(*load_game_file(text))


def game_of(config: RunConfig, file_store: FileStore | None = None) -> Game:
    """The game of a run that is being played. This runs its game file, if it has one.

    The config must have come from `with_its_rules`, or have been through `reopen_game`.
    """
    kept = (file_store or FileStore()).files_in(config.game_digest)
    return parse_game(config.game, (kept[0].content or b"").decode() if kept else None)


def with_its_rules(
    config: RunConfig, game: object = None, file_store: FileStore | None = None
) -> RunConfig:
    """With the game's file, if it has one, so that the results file keeps that."""
    if (source := source_of(config.game)) is None:
        return config
    path = _paths.get(config.game)
    digest = (file_store or FileStore()).keep_text(path.name if path else config.game, source)
    return structs.replace(config, game_digest=digest, game_folder=path and str(path.parent))


def reopen_game(
    results: Results, keep_changed: bool, _: object = None
) -> tuple[RunConfig, list[Notice]]:
    """For `resume`. The file is taken as it entered, unless that was found to be faulty."""
    config = results.config
    if not (kept := results.file_store.files_in(config.game_digest)):
        return config, []
    entered, path = (kept[0].content or b"").decode(), Path(config.game_folder or "", kept[0].name)
    source = _read(path)
    is_edited = source not in (None, entered)
    if not (is_edited and (keep_changed or results.met_an_error_in_the_rules())):
        _open(config.game, entered, path)
        if is_edited:
            way_out = "" if isinstance(config.plan, League) else ", unless you add --keep-changed"
            notify(f"{path} has changed; the game goes on as it was{way_out}")
        return config, []
    game = _open(config.game, source or "", path)
    for result in results.games():
        if not watched(_still_holds, game, result):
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
    return with_its_rules(config, game, results.file_store), [Notice("changed", changed)]


def _open(name: str, source: str, path: Path) -> Game:
    game, rules = _load(name, source)
    _try(game, rules)
    open_game_file(name, source)
    _paths[name] = path
    return OpenedFile(rules, path)


def _load(name: str, source: str) -> tuple[ExternalGame, FileRules]:
    game = parse_game(name, source)
    assert isinstance(game, ExternalGame)
    assert isinstance(game.rules, FileRules)
    return game, game.rules


def _try(game: ExternalGame, rules: FileRules) -> ExternalGame:
    refuse_chance(rules)
    watched(require_repeatable, game, rules)
    return game


def _names_for(path: Path, others: Iterable[Path]) -> Iterator[str]:
    """The names that a game file may go by, the best first. None fits one of the `others` too."""
    shared = {name for other in others if other != path for name in _path_endings(other)}
    yield from (name for name in _path_endings(path) if name not in shared)
    for number in count(2):  # it has been opened after each of many edits
        yield f"{path.stem}-{number}{path.suffix}"


def _path_endings(path: Path) -> list[str]:
    """`game.py`, `a/game.py`, `course/a/game.py` and so on."""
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
