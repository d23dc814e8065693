"""Giving every entrant of a run a name of its own, and keeping their number within the limit."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, count
from pathlib import Path

from msgspec import structs

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import shorten
from plycourt_server.model.config import MAX_ENTRANTS
from plycourt_server.model.entrant import Entrant

LONGEST_NAME = 100

_GIVEN_NAME = re.compile(r",\s*name\s*=", re.IGNORECASE)

Group = tuple[list[Entrant], str | None]
"""The entrants of one spec, with the name of its folder or zip file if it is a collection."""


def named_apart(groups: Sequence[Group], others: Sequence[Entrant]) -> tuple[Entrant, ...]:
    """The entrants of all the groups. One from a collection gives way if its name is taken."""
    groups = _told_apart_by_folder(groups)
    named = [entrant for group, folder in groups if folder is None for entrant in group]
    taken = {entrant.name for entrant in (*named, *others)}
    return tuple(
        entrant if folder is None else _with_a_free_name(entrant, folder, taken)
        for group, folder in groups
        for entrant in group
    )


def check_count(agents: int) -> None:
    """Raises `InputError` if a run cannot take so many agents."""
    if agents > MAX_ENTRANTS:
        raise InputError(f"{agents:,} agents are more than the limit of {MAX_ENTRANTS:,}")


def check_field(entrants: Sequence[Entrant]) -> None:
    """Raises `InputError` if there are too many entrants, or two of one name."""
    check_count(len(entrants))
    for name, times in Counter(entrant.name for entrant in entrants).items():
        if times > 1:
            last = [entrant for entrant in entrants if entrant.name == name][-1]
            raise InputError(
                f'{times} entrants are named "{name}"; give each its own name, '
                f'as in "{last.spec.partition(",name=")[0]},name={name.partition(",")[0]}-2"'
            )


def tidy(name: str) -> str:
    """A name that every file format can hold, whatever bytes it was made of."""
    return shorten(storable(name), LONGEST_NAME)


def storable(text: object) -> str:
    """The text, with an escape in place of each byte that is not UTF-8."""
    return str(text).encode(errors="backslashreplace").decode()


def _told_apart_by_folder(groups: Sequence[Group]) -> list[Group]:
    """new/bot.py and old/bot.py are new/bot and old/bot."""
    singles = [entrant for group, folder in groups if folder is None for entrant in group]
    times = Counter(entrant.name for entrant in singles)

    def renamed(entrant: Entrant) -> Entrant:
        if times[entrant.name] == 1 or _GIVEN_NAME.search(entrant.spec):
            return entrant
        twins = [_folders(each) for each in singles if each.name == entrant.name]
        if len(set(twins)) < len(twins):
            return entrant
        depth = next(n for n in count(1) if len({parts[-n:] for parts in twins}) == len(twins))
        name = "/".join([*_folders(entrant)[-depth:], entrant.name])
        return structs.replace(entrant, name=tidy(name))

    return [(group if folder else [*map(renamed, group)], folder) for group, folder in groups]


def _folders(entrant: Entrant) -> tuple[str, ...]:
    """Those that lead to it, from the working one if it lies there."""
    folder = Path(entrant.files.folder or ".")
    folder = folder.parent if entrant.files.is_folder else folder
    return (folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder).parts


def _with_a_free_name(entrant: Entrant, folder: str, taken: set[str]) -> Entrant:
    """A student's random.py must not stop a tournament that `random` plays in."""
    longer = f"{folder}/{entrant.name}"
    numbered = (f"{shorten(longer, LONGEST_NAME - 10)}-{number}" for number in count(2))
    names = map(tidy, chain([entrant.name, longer], numbered))
    name = next(name for name in names if name not in taken)
    taken.add(name)
    return structs.replace(entrant, name=name)
