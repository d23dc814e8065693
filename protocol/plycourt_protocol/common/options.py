"""The `NAME,key=value,...` form in which games and agents take their options."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from plycourt_protocol.common.errors import InputError, unknown

SET = "set."
"""The prefix of an option that sets one of an agent's own parameters, as in `set.DEPTH=3`."""


class Option(NamedTuple):
    """One `key=value` setting. `parse` raises `InputError` for a value that it refuses."""

    name: str
    parse: Callable[[str], Any]
    default: Any
    help: str


def split_options(spec: str) -> tuple[str, dict[str, str]]:
    """Split `isolation,size=7` into `isolation` and `{"size": "7"}`."""
    head, *settings = (part.strip() for part in spec.split(","))
    given: dict[str, str] = {}
    for setting in filter(None, settings):
        key, equals, value = setting.partition("=")
        key = key.strip()
        is_setting = key.lower().startswith(SET)  # of a Python name, whose spelling matters
        key = SET + key[len(SET) :].strip() if is_setting else key.lower().replace("_", "-")
        if not equals:
            raise InputError(f'"{spec}": write the option "{setting}" as {key}=VALUE')
        if key in given:
            raise InputError(f'"{spec}": the option {key} is given twice')
        given[key] = value.strip()
    return head, given


def take_settings(given: dict[str, str]) -> dict[str, str]:
    """Remove the `set.NAME` options from those given, and return their values by NAME."""
    return {key.removeprefix(SET): given.pop(key) for key in list(given) if key.startswith(SET)}


def read_options(owner: str, given: Mapping[str, str], known: Iterable[Option]) -> dict[str, Any]:
    """The value of every known option: parsed where it is given, and its default elsewhere."""
    options = {option.name: option for option in known}
    values = {name: option.default for name, option in options.items()}
    for key, text in given.items():
        if key not in options:
            raise unknown(f"{owner} option", key, options)
        try:
            values[key] = options[key].parse(text)
        except InputError as error:
            raise InputError(f"{owner} option {key}: {error}") from None
    return values


def whole_number(least: int, most: int) -> Callable[[str], int]:
    """A parser for an option whose value is a whole number from `least` to `most`."""

    def parse(text: str) -> int:
        try:
            number = int(text)
        except ValueError:
            number = least - 1
        if not least <= number <= most:
            raise InputError(f'"{text}" is not a whole number from {least:,} to {most:,}')
        return number

    return parse


def one_of(*choices: str) -> Callable[[str], str]:
    """A parser for an option whose value is one of these words, in either case."""

    def parse(text: str) -> str:
        if text.lower() not in choices:
            raise unknown("value", text, choices)
        return text.lower()

    return parse


def true_or_false(text: str) -> bool:
    """Parse an option that is a switch: true, yes, on or 1, or else false, no, off or 0."""
    if text.lower() in ("true", "yes", "on", "1"):
        return True
    if text.lower() in ("false", "no", "off", "0"):
        return False
    raise unknown("value", text, ("true", "false"))
