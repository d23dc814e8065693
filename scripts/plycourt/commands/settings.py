"""A command's flags under their bare names, as a tournament file and the Python API give them.

The names and types are read from the command itself, so a new flag is a new setting.
"""

from collections.abc import Iterator, Mapping
from os import PathLike
from pathlib import Path
from types import NoneType, UnionType
from typing import NamedTuple, get_args, get_origin

from cyclopts import Argument, ArgumentCollection

from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.common.options import true_or_false
from plycourt_protocol.wire.codec import glimpse

_WANTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    Path: "a path",
    str: "text",
}


class Setting(NamedTuple):
    name: str
    argument: Argument
    words: list[str]
    """Its value as it would be typed: a word, or one for each item of a list."""

    @property
    def is_path(self) -> bool:
        return _item_type(self.argument) is Path


def read_settings(given: Mapping[str, object], arguments: ArgumentCollection) -> Iterator[Setting]:
    """Check each name and type. `Move_Time` is `move-time`, and None is not given."""
    known = {_name(argument.name): argument for argument in arguments if _is_settable(argument)}
    seen: dict[str, str] = {}
    for key, value in given.items():
        if (name := _name(key)) not in known:
            raise unknown("setting", key, known)
        if seen.setdefault(name, key) != key:
            raise InputError(f"{seen[name]} and {key} are the same setting; remove one")
        if value is not None:
            yield Setting(name, known[name], _words(key, value, known[name]))


def _name(key: str) -> str:
    return key.strip().lower().replace("_", "-").replace(" ", "-").lstrip("-")


def _is_settable(argument: Argument) -> bool:
    is_named = argument.is_var_positional() or not argument.is_positional_only()
    return argument.parse and is_named and not argument.children


def _takes_a_list(argument: Argument) -> bool:
    return argument.is_var_positional() or get_origin(argument.hint) in (tuple, list)


def _item_type(argument: Argument) -> object:
    hint = argument.hint
    while get_origin(hint) in (tuple, list, UnionType) or NoneType in get_args(hint):
        hint = get_args(hint)[0]
    return hint


def _words(key: str, value: object, argument: Argument) -> list[str]:
    items = value if isinstance(value, list | tuple) and _takes_a_list(argument) else [value]
    kind = next((kind for kind in _WANTED if kind is _item_type(argument)), str)
    words = []
    for item in items:
        try:
            words.append(_word(item, kind))
        except ValueError:
            wanted = _WANTED[kind] + ", or a list of such" * _takes_a_list(argument)
            raise InputError(f"{key} must be {wanted}, not {glimpse(item)}") from None
    return words


def _word(item: object, kind: type) -> str:
    """Raises ValueError for a value that no flag of this type would take."""
    if isinstance(item, float) and item.is_integer():
        item = int(item)
    is_plain = isinstance(item, str | PathLike) or hasattr(item, "__float__")
    if not is_plain or "\0" in str(item) or (isinstance(item, bool) and kind is not bool):
        raise ValueError
    if kind is bool:
        return str(true_or_false(str(item).strip())).lower()
    return str(kind(str(item))) if kind in (int, float) else str(item)
