"""Writing agents as code for a one-file program, together with the users' files that they need."""

import ast
import re
import sys
from collections.abc import Callable
from pathlib import Path, PurePath
from typing import Any

from plycourt.workflows.entrants import EntryOptions
from plycourt.workflows.entrants.probe import probe
from plycourt.workflows.standalone.reach import Section
from plycourt.workflows.standalone.sources import attributes_in
from plycourt.workflows.study.team import Evaluator, read_evaluator
from plycourt_agents.evaluators import EVALUATORS
from plycourt_agents.evaluators.finding import find_functions
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_agents.search.algorithms import ALGORITHMS
from plycourt_agents.search.bookkeeping import Search
from plycourt_agents.search.strategy import for_the_mover
from plycourt_agents.specs import parse_agent
from plycourt_agents.standalone.experiment import Contestant, RandomOpponent
from plycourt_agents.standalone.team_files import team_strategy
from plycourt_client.adapters.sources import imported_modules
from plycourt_client.adapters.user_files import UserFile, import_file
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import printable
from plycourt_protocol.common.units import format_size
from plycourt_protocol.games.interface import Game
from plycourt_protocol.wire.limits import Limits
from plycourt_server.processes.versions import FileStore
from plycourt_server.referee.background import BackgroundReferee

MAX_BYTES = 5_000_000  # of one evaluator's files

_CODING = re.compile(r"\A((?:.*\n)??[ \t]*#.*?coding[:=][ \t]*)[-\w.]+")


class Team:
    """Writes each agent as an expression, and gathers all that those expressions need.

    The four public attributes start empty, and grow as expressions are written.
    """

    def __init__(self, game: Game, entry: EntryOptions) -> None:
        self._entry = entry
        self._game = game
        self.roots: list[Callable[..., Any]] = []
        """Plycourt's own functions and classes that the expressions name."""
        self.sections: dict[str, Section] = {}
        """A section for each evaluator's files, by the name of the dict that holds them."""
        self.attributes: set[str] = set()
        """What follows a dot in the team's files, and so may be a method of the game."""
        self.packages: set[str] = set()
        """What the team's files import from outside the standard library."""

    def name_of(self, function: Callable[..., Any]) -> str:
        """Return a Plycourt function's name, and note that the program must hold its code."""
        self.roots.append(function)
        return function.__name__

    def search(self, evaluator: Evaluator) -> str:
        """Return the expression for a `Search` that uses this evaluator and its options."""
        options = evaluator.spec.options
        game = "game"
        if options["order"] == "left" and self._game.traits.lists_centre_first:
            game = "game.left_to_right()"
        if evaluator.is_file:
            strategy = f"*{self.name_of(team_strategy)}({self._carry(evaluator)})"
        else:
            built_in = self.name_of(EVALUATORS[self._game.name][evaluator.title])
            strategy = f"{self.name_of(for_the_mover)}({built_in})"
        given = [
            f"{key}={options[key]}" for key in ("margin", "extend") if key in evaluator.options
        ]
        return f"{self.name_of(Search)}({', '.join([game, strategy, *given])})"

    def reference(self, text: str, depth: int, seed: int) -> str:
        """Return the expression for the opponent `text`. Raises `InputError` if no file can hold
        it.
        """
        spec = parse_agent(text, self._game)
        if spec.kind == "random":
            return f'{self.name_of(RandomOpponent)}("random", game, seed={seed})'
        if spec.kind not in ALGORITHMS or spec.limits != Limits(depth=spec.limits.depth):
            raise InputError(
                f"--reference: one file cannot hold {text}; choose random, or one of "
                f"{', '.join(ALGORITHMS)} with no limit but a depth"
            )
        head, *options = re.split(r",(?=\s*[\w-]+\s*=)", text)
        options = [
            option for option in options if option.partition("=")[0].strip().lower() != "depth"
        ]
        typed = head.partition("+")[2] or str(spec.evaluator)
        search = self.search(read_evaluator(",".join([typed, *options]), self._game, self._entry))
        parts = [quoted(text), self.name_of(ALGORITHMS[spec.kind]), search]
        parts.append(f"depth={spec.limits.depth or depth}")
        return (
            f"{self.name_of(Contestant)}(\n" + "".join(f"        {p},\n" for p in parts) + "    )"
        )

    def _carry(self, evaluator: Evaluator) -> str:
        """Add a section with an evaluator's files in a dict, and return the name of that dict."""
        files, sources = evaluator.files(), evaluator.sources()
        if sum(map(len, files.values())) > MAX_BYTES:
            raise InputError(f"the files of {evaluator.title} are over {format_size(MAX_BYTES)}")
        _require_usable_functions(evaluator, self._game, self._entry.file_store)
        self._read(sources, own={PurePath(name).parts[0].removesuffix(".py") for name in files})
        items = [
            f"    {quoted(name)}: {_as_text(sources[name]) if name in sources else repr(data)},"
            for name, data in files.items()
        ]
        body = "\n".join(["{", *items, "}"])
        name = "FILES_OF_" + re.sub(r"(?a)\W", "_", PurePath(evaluator.title).stem).upper()
        about = f"The team's {printable(evaluator.title)}, as it was written."
        while True:
            section = Section(about, f"{name} = {body}", is_main=True)
            if self.sections.setdefault(name, section) == section:
                return name
            name += "_"  # another evaluator's files have that name

    def _read(self, sources: dict[str, str], own: set[str]) -> None:
        for name, source in sources.items():
            try:
                tree = ast.parse(source)
            except (SyntaxError, ValueError) as error:
                raise InputError(f"{name} is not valid Python: {error}") from None
            self.attributes |= attributes_in(tree)
            self.packages |= set(imported_modules(tree)) - sys.stdlib_module_names - own


def _require_usable_functions(evaluator: Evaluator, game: Game, file_store: FileStore) -> None:
    """Run the file in a process of its own, and raise `InputError` if a search would refuse it.

    A wrong name or parameter would otherwise show first when the program is started, perhaps by
    whoever marks it. A file that does not load here passes, since the program may be for a Python
    with other libraries.
    """
    with BackgroundReferee(lambda notice: None, file_store=file_store) as background:
        refusal = background.call(probe, background.referee, evaluator.entrant, game, find_refusal)
    if refusal:
        raise InputError(refusal)


def find_refusal(spec: AgentSpec, game: Game) -> str | None:
    """Return why a search would refuse the file's functions, or None. `probe` calls this."""
    assert isinstance(spec.evaluator, Path)
    namespace = vars(import_file(UserFile(spec.evaluator)))
    try:
        find_functions(namespace, spec.evaluator.name)
    except InputError as error:
        return str(error)
    return None


def quoted(text: str) -> str:
    """Return the text as a Python literal, in double quotes where that is simple."""
    return repr(text) if '"' in text or "'" in text else repr(text).replace("'", '"')


def _as_text(source: str) -> str:
    """Return a literal in which the code reads as it does in its own file, where quoting allows."""
    text = "\n" + _CODING.sub(r"\1utf-8", source.replace("\r\n", "\n")).rstrip("\n") + "\n"
    is_plain = printable(text, keep="\n\t") == text
    return next(
        (f"r{q}{text}{q}" for q in ("'''", '"""') if is_plain and q not in text), repr(text)
    )
