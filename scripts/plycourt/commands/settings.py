"""Settings: a command's flags as names and values, which a TOML file or the Python API gives.

The names and types are read from the command itself, so a new flag is at once a new setting.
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
    """A value that has been given for one of a command's flags."""

    name: str
    argument: Argument
    words: list[str]
    """The value as it would be typed: one word, or a word for each item of a list."""

    @property
    def is_path(self) -> bool:
        """Whether the flag takes a path, or a list of them."""
        return _item_type(self.argument) is Path


def read_settings(given: Mapping[str, object], arguments: ArgumentCollection) -> Iterator[Setting]:
    """Match each name in `given` to a flag, and check its value's type. Raises `InputError`.

    Names are compared loosely, so `Move_Time` means `move-time`. A value of None is skipped.
    """
    known = {_name(argument.name): argument for argument in arguments if _is_settable(argument)}
    seen: dict[str, str] = {}
    for key, value in given.items():
        name = _name(key)
        if name not in known:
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
            wanted = _WANTED[kind]
            if _takes_a_list(argument):
                wanted += ", or a list of such"
            raise InputError(f"{key} must be {wanted}, not {glimpse(item)}") from None
    return words


def _word(item: object, kind: type) -> str:
    """Return a value as it would be typed. Raises `ValueError` if it is not of this `kind`."""
    if isinstance(item, float) and item.is_integer():
        item = int(item)
    is_plain = isinstance(item, str | PathLike) or hasattr(item, "__float__")
    if not is_plain or "\0" in str(item) or (isinstance(item, bool) and kind is not bool):
        raise ValueError
    if kind is bool:
        return str(true_or_false(str(item).strip())).lower()
    return str(kind(str(item))) if kind in (int, float) else str(item)
