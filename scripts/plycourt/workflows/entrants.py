"""Turning agents as users write them into entrants, which are all that the server knows."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import chdir, nullcontext
from itertools import chain, count
from pathlib import Path
from typing import Self

from msgspec import structs

from plycourt.workflows.submissions.field import Submission, open_field
from plycourt_agents.adapters.agent_files import is_storable
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_agents.specs import SHARED_OPTIONS, parse_agent
from plycourt_protocol.errors import InputError
from plycourt_protocol.games import default_depth
from plycourt_protocol.games.interface import Game
from plycourt_protocol.limits import Limits, limits_from
from plycourt_protocol.options import read_options, split_options
from plycourt_protocol.text import shorten
from plycourt_server.model.entrant import PYTHON, Entrant
from plycourt_server.processes import versions

REMOTE = "remote:"
LONGEST_NAME = 100
MOST_ENTRANTS = 1000

_GIVEN_NAME = re.compile(r",\s*name\s*=", re.IGNORECASE)

Group = tuple[list[Entrant], str | None]
"""The entrants of one spec, with the name of its folder or zip file if they are a class."""

Notify = Callable[[str], None]
"""Is given a line that the user should see."""


class AgentInFolder(str):
    """A spec whose paths start from a folder other than the working one."""

    folder: Path

    def __new__(cls, text: str, folder: Path) -> Self:
        self = super().__new__(cls, text)
        self.folder = folder
        return self


def enter(text: str, game: Game, limits: Limits) -> Entrant:
    """One entrant, under the run's `limits` where it has none of its own."""
    if _is_remote(text):
        return _remote(text, game, limits)
    return entrant_for(parse_agent(text, game), text, game, limits)


def enter_all(
    texts: Iterable[str],
    game: Game,
    limits: Limits,
    notify: Notify,
    *,
    beside: Iterable[Entrant] = (),
    wanted: Callable[[Entrant, bool], bool] = lambda entrant, in_folder: True,
) -> tuple[Entrant, ...]:
    """A folder gives an entrant for each submission, named unlike the others and those `beside`."""
    groups = [
        ([entrant for entrant in group if wanted(entrant, folder is not None)], folder)
        for group, folder in (_enter_field(text, game, limits, notify) for text in texts)
    ]
    groups = _told_apart_by_folder(groups)
    named = [entrant for group, folder in groups if folder is None for entrant in group]
    taken = {entrant.name for entrant in (*named, *beside)}
    entrants = tuple(
        entrant if folder is None else _named_apart(entrant, folder, taken)
        for group, folder in groups
        for entrant in group
    )
    check_field(entrants)
    return entrants


def entrant_for(spec: AgentSpec, text: str, game: Game, limits: Limits) -> Entrant:
    folder = str(spec.folder) if spec.folder else None
    if folder and not is_storable(folder):
        raise InputError(f"the name of the folder {folder!a} is not UTF-8; rename it")
    entrant = Entrant(
        name=_tidy(spec.name),
        spec=_tidy(text),
        limits=spec.limits.over(limits).or_depth(default_depth(game)),
        # Without -P, a user's random.py in the working folder would replace the standard one.
        command=spec.command or (PYTHON, "-P", "-m", "plycourt_agents", spec.text),
        bridge=(PYTHON, "-P", "-m", "plycourt_agents.bridge", spec.bridge) if spec.bridge else (),
        folder=folder,
        problem=spec.problem,
    )
    return with_files(entrant, spec.files)


def enter_submission(submission: Submission, text: str, game: Game, limits: Limits) -> Entrant:
    spec, students, download, place = submission
    entrant = structs.replace(entrant_for(spec, text, game, limits), students=students)
    if download is None:
        return entrant
    return structs.replace(entrant, download=str(download), folder=_storable(place), private=True)


def with_files(entrant: Entrant, paths: Iterable[Path]) -> Entrant:
    folder = entrant.folder
    files = tuple(
        (path.relative_to(folder) if folder and path.is_relative_to(folder) else path).as_posix()
        for path in paths
    )
    return structs.replace(entrant, files=files, digest=versions.capture(folder, files))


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


def _enter_field(text: str, game: Game, limits: Limits, notify: Notify) -> Group:
    if _is_remote(text):
        return [_remote(text, game, limits)], None
    with (
        chdir(text.folder) if isinstance(text, AgentInFolder) else nullcontext(),
        open_field(text, game) as field,
    ):
        for line in field.left_out:
            notify(line)
        return [
            enter_submission(each, text, game, limits) for each in field.submissions
        ], field.name


def _told_apart_by_folder(groups: list[Group]) -> list[Group]:
    """new/bot.py and old/bot.py are new/bot and old/bot."""
    singles = [entrant for group, folder in groups if folder is None for entrant in group]

    def renamed(entrant: Entrant) -> Entrant:
        twins = [_folders(each) for each in singles if each.name == entrant.name]
        if len(set(twins)) < max(2, len(twins)) or _GIVEN_NAME.search(entrant.spec):
            return entrant
        depth = next(n for n in count(1) if len({parts[-n:] for parts in twins}) == len(twins))
        name = "/".join([*_folders(entrant)[-depth:], entrant.name])
        return structs.replace(entrant, name=_tidy(name))

    return [(group if folder else [*map(renamed, group)], folder) for group, folder in groups]


def _folders(entrant: Entrant) -> tuple[str, ...]:
    """Those that lead to it, from the working one if it lies there."""
    folder = Path(entrant.folder or ".")
    folder = folder.parent if entrant.is_folder else folder
    return (folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder).parts


def _named_apart(entrant: Entrant, folder: str, taken: set[str]) -> Entrant:
    """A student's random.py must not stop a tournament that `random` plays in."""
    longer = f"{folder}/{entrant.name}"
    numbered = (f"{shorten(longer, LONGEST_NAME - 10)}-{number}" for number in count(2))
    names = map(_tidy, chain([entrant.name, longer], numbered))
    name = next(name for name in names if name not in taken)
    taken.add(name)
    return structs.replace(entrant, name=name)


def _is_remote(text: str) -> bool:
    return text.lower().startswith(REMOTE)


def _remote(text: str, game: Game, limits: Limits) -> Entrant:
    head, given = split_options(text)
    values = read_options(head, given, SHARED_OPTIONS)
    if not (name := values["name"] or head[len(REMOTE) :].strip()):
        raise InputError(f'"{text}" needs a name, as in remote:alice')
    limits = limits_from(values).over(limits).or_depth(default_depth(game))
    return Entrant(name=_tidy(name), spec=_tidy(text), limits=limits)


def _tidy(name: str) -> str:
    """A name that every file format can hold, whatever bytes it was made of."""
    return shorten(_storable(name), LONGEST_NAME)


def _storable(text: object) -> str:
    return str(text).encode(errors="backslashreplace").decode()
