"""The flags that say how users' code is let in, for every command that takes an agent."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from plycourt.workflows.entrants import EntryOptions


@Parameter(name="*", group="Other people's code")
@dataclass(frozen=True, kw_only=True)
class EntryFlags:
    """The flags that say whether agents play in the sandbox, and which files they are given."""

    sandbox: Annotated[bool | None, Parameter(negative="--no-sandbox")] = None
    """Keep users' code from your files, the network and one another. On for a class."""
    share: Annotated[tuple[Path, ...], Parameter(show_default=False)] = ()
    """A file or a folder to give to every bot of a class, or in the sandbox. Can be repeated."""

    def options(self) -> EntryOptions:
        """Return these flags in the form that the workflows take."""
        return EntryOptions(sandbox=self.sandbox, share=self.share)

    def as_words(self) -> list[str]:
        """Return these flags as they would be typed, for a suggested command."""
        words = [word for path in self.share for word in ("--share", str(path))]
        if self.sandbox is not None:
            words.append("--sandbox" if self.sandbox else "--no-sandbox")
        return words


NO_ENTRY_FLAGS = EntryFlags()

TrustFlag = Annotated[
    bool,
    Parameter(
        group="Other people's code",
        help="Run the code in a file that this account did not write, as if it were your own.",
    ),
]
