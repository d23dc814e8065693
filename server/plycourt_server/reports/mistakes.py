"""Graded mistakes, each with the `plycourt analyze` command that looks into its position."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from plycourt_protocol.common import shell
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import format_moves
from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant, Program
from plycourt_server.reports.document import Block, Paragraph, Verbatim
from plycourt_server.reports.grades import Grades, MoveGrade


class GradedMistake(NamedTuple):
    """A move that lost value against perfect play, and the game in which it was made."""

    result: GameResult
    grade: MoveGrade

    @property
    def agent(self) -> str:
        """The name of the agent that made the mistake."""
        return self.result.name(self.grade.side)

    @property
    def moves_before(self) -> list[str]:
        """The moves that lead to the position in which the mistake was made."""
        return self.result.moves[: self.grade.ply - 1]

    def command(self, config: RunConfig | None = None) -> str:
        """Write the command that searches the position again, ready to paste into a shell.

        The command asks the agent that erred, under all the limits that it played with. It asks
        the solver instead if there is no `config`, or if `analyze` could not start that agent.
        """
        game = parse_game(self.result.game)
        words = ["plycourt", "analyze"]
        if game.spec != "connect4":
            words += ["--game", game.spec]
        if self.moves_before:
            words += ["--moves", format_moves(game, self.moves_before)]
        for entrant in config.entrants if config else ():
            if entrant.name == self.agent and _can_be_asked(entrant):
                return shell.join([*words, *_flags_for(entrant)])
        return shell.join([*words, "--agent", "solver"])


def mistakes_in(
    games: Iterable[GameResult], grades: Grades, agent: str | None = None
) -> Iterator[GradedMistake]:
    """Yield the graded mistakes in these games: those of `agent`, or else everyone's."""
    if not grades:
        return
    for result in games:
        for grade in grades.of_game(result):
            if grade and not grade.kept and agent in (None, result.name(grade.side)):
                yield GradedMistake(result, grade)


def decisive_commands(
    games: Iterable[GameResult], grades: Grades, config: RunConfig, most: int
) -> list[Block]:
    """List a command for each of the first `most` decisive mistakes, as part of a document."""
    decisive = islice((each for each in mistakes_in(games, grades) if each.grade.decisive), most)
    lines = [f"Game {each.result.id}: {each.command(config)}" for each in decisive]
    return [Paragraph("To look into each:"), Verbatim("\n".join(lines))] if lines else []


def _can_be_asked(entrant: Entrant) -> bool:
    """Whether `analyze` could start the entrant from where its files lie."""
    return not (entrant.is_remote or entrant.files.download or entrant.files.shared)


def _flags_for(entrant: Entrant) -> list[str]:
    """The flags that make `analyze` search as the entrant did in its run."""
    limit_flags = entrant.limits.as_flags()
    spec = _spec_of(entrant)
    for option, value in entrant.limits.as_options().items():
        if f"--{option}" not in limit_flags:  # a limit that only a spec can give, such as ponder
            spec += f",{option}={value}"
    flags = ["--agent", spec, *limit_flags]
    if entrant.sandboxed or entrant.is_hand_in:
        flags.append("--sandbox" if entrant.sandboxed else "--no-sandbox")
    return flags


def _spec_of(entrant: Entrant) -> str:
    """Write a spec that names the entrant from the working folder.

    `entrant.spec` will not do. It is shortened for showing, and may name a whole class.
    """
    if isinstance(entrant.agent, Program):
        command = tuple(_word_from_here(word, entrant) for word in entrant.agent.command)
        entrant = structs.replace(entrant, agent=structs.replace(entrant.agent, command=command))
    path = Path(entrant.files.folder or ".") if entrant.files.is_folder else entrant.main_file
    if path is None:
        return entrant.written_with("")
    is_near = path.is_relative_to(Path.cwd())
    return entrant.written_with(os.path.relpath(path) if is_near else str(path))


def _word_from_here(word: str, entrant: Entrant) -> str:
    """One word of a program's command. If it entered in another folder, a file gets a full path."""
    folder = Path(entrant.files.folder or Path.cwd())
    if folder != Path.cwd() and Path(word).as_posix() in entrant.files.names:
        return str(folder / word)
    return word
