"""Turning agents as users write them into entrants, which are all that the server knows."""

from collections import Counter
from collections.abc import Iterable

from plycourt_agents.specs import SHARED_OPTIONS, parse_agent
from plycourt_protocol.errors import InputError
from plycourt_protocol.games import default_depth
from plycourt_protocol.games.interface import Game
from plycourt_protocol.limits import Limits, limits_from
from plycourt_protocol.options import read_options, split_options
from plycourt_protocol.text import shorten
from plycourt_server.entrant import Entrant, digest_of
from plycourt_server.processes.launcher import PYTHON

REMOTE = "remote:"
LONGEST_NAME = 100
MOST_ENTRANTS = 1000


def enter(text: str, game: Game, limits: Limits) -> Entrant:
    """One entrant, under the run's `limits` where it has none of its own."""
    if text.lower().startswith(REMOTE):
        return _remote(text, game, limits)
    spec = parse_agent(text, game)
    folder = str(spec.folder) if spec.folder else None
    files = tuple(
        (file.relative_to(folder) if folder and file.is_relative_to(folder) else file).as_posix()
        for file in spec.files
    )
    return Entrant(
        name=_tidy(spec.name),
        spec=_tidy(text),
        limits=spec.limits.over(limits).or_depth(default_depth(game)),
        # Without -P, a user's random.py in the working folder would replace the standard one.
        command=spec.command or (PYTHON, "-P", "-m", "plycourt_agents", spec.text),
        folder=folder,
        files=files,
        digest=digest_of(folder, files),
    )


def enter_all(texts: Iterable[str], game: Game, limits: Limits) -> tuple[Entrant, ...]:
    entrants = tuple(enter(text, game, limits) for text in texts)
    check_field(entrants)
    return entrants


def check_field(entrants: tuple[Entrant, ...]) -> None:
    if len(entrants) > MOST_ENTRANTS:
        raise InputError(f"{len(entrants):,} agents are more than the limit of {MOST_ENTRANTS:,}")
    for name, times in Counter(entrant.name for entrant in entrants).items():
        if times > 1:
            last = [entrant for entrant in entrants if entrant.name == name][-1]
            raise InputError(
                f'{times} entrants are named "{name}"; give each its own name, '
                f'as in "{last.spec.partition(",name=")[0]},name={name.partition(",")[0]}-2"'
            )


def _remote(text: str, game: Game, limits: Limits) -> Entrant:
    head, given = split_options(text)
    values = read_options(head, given, SHARED_OPTIONS)
    if not (name := values["name"] or head[len(REMOTE) :].strip()):
        raise InputError(f'"{text}" needs a name, as in remote:alice')
    limits = limits_from(values).over(limits).or_depth(default_depth(game))
    return Entrant(name=_tidy(name), spec=_tidy(text), limits=limits)


def _tidy(name: str) -> str:
    """A name that every file format can hold, whatever bytes it was made of."""
    return shorten(name.encode(errors="backslashreplace").decode(), LONGEST_NAME)
