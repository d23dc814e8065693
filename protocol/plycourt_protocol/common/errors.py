"""The errors that reach a user as a message instead of a traceback."""

from collections.abc import Iterable


class PlycourtError(Exception):
    """Something failed for a reason that the message explains. Exit status 1."""


class InputError(PlycourtError, ValueError):
    """The user's input is wrong. The message names the cause and the way out. Exit status 2."""


class HostError(PlycourtError):
    """The machine let a game down, so no agent is to blame. Nothing of that game is saved."""


class RulesError(HostError):
    """A game's own file has failed, which is no player's fault either."""

    what = ""
    """The fault alone, for where the game has been named already."""

    @classmethod
    def of(cls, game: str, what: str) -> "RulesError":
        """The error that blames the rules of the game so named for `what`."""
        error = cls(f"the rules of {game} are at fault: {what}")
        error.what = what
        return error


class ProtocolError(PlycourtError):
    """The peer sent something that the protocol does not allow."""


def unknown(what: str, given: str, choices: Iterable[str]) -> InputError:
    """The error for a name that is none of `choices`, with the nearest one suggested."""
    from difflib import get_close_matches  # here, to spare every agent's start

    names = list(choices)
    message = f'unknown {what} "{given}"'
    if not names:
        return InputError(f"{message}; there are none")
    spelt = {name.lower(): name for name in names}
    nearest = get_close_matches(given.lower(), spelt, n=1, cutoff=0.5)
    hint = f'; did you mean "{spelt[nearest[0]]}"?' if nearest else "."
    return InputError(f"{message}{hint} The choices are {', '.join(names)}")
