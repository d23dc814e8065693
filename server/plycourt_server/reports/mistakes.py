"""Graded mistakes, each with the command that looks into its position."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from plycourt_protocol.common import shell
from plycourt_protocol.common.units import format_duration
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import format_moves
from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.reports.document import Block, Paragraph, Verbatim
from plycourt_server.reports.grades import Grades, MoveGrade


class GradedMistake(NamedTuple):
    result: GameResult
    grade: MoveGrade

    @property
    def agent(self) -> str:
        return self.result.name(self.grade.side)

    @property
    def moves_before(self) -> list[str]:
        return self.result.moves[: self.grade.ply - 1]

    def command(self, config: RunConfig | None = None) -> str:
        """It asks the agent that erred, if `config` tells how to, and otherwise the solver."""
        game, words = parse_game(self.result.game), ["plycourt", "analyze"]
        words += ["--game", game.spec] * (game.spec != "connect4")
        words += ["--moves", format_moves(game, self.moves_before)] * (self.grade.ply > 1)
        for entrant in config.entrants if config else ():
            if entrant.name == self.agent and _can_be_asked(entrant):
                return shell.join([*words, *_asking(entrant)])
        return shell.join([*words, "--agent", "solver"])


def mistakes_in(
    games: Iterable[GameResult], grades: Grades, agent: str | None = None
) -> Iterator[GradedMistake]:
    for result in games if grades else ():
        for grade in grades.of_game(result):
            if grade and not grade.kept and agent in (None, result.name(grade.side)):
                yield GradedMistake(result, grade)


def decisive_commands(
    games: Iterable[GameResult], grades: Grades, config: RunConfig, most: int
) -> list[Block]:
    decisive = islice((each for each in mistakes_in(games, grades) if each.grade.decisive), most)
    lines = [f"Game {each.result.id}: {each.command(config)}" for each in decisive]
    return [Paragraph("To look into each:"), Verbatim("\n".join(lines))] if lines else []


def _can_be_asked(entrant: Entrant) -> bool:
    """Whether `analyze` could start it from where its files lie."""
    return not (entrant.is_remote or entrant.files.download or entrant.files.shared)


def _asking(entrant: Entrant) -> Iterator[str]:
    yield from ("--agent", _spec_of(entrant))
    limits = entrant.limits
    seconds = limits.move_time and format_duration(limits.move_time)
    for flag, value in (
        ("--depth", limits.depth),
        ("--nodes", limits.nodes),
        ("--move-time", seconds),
    ):
        yield from (flag, str(value)) if value else ()
    if entrant.sandboxed or entrant.is_hand_in:
        yield "--sandbox" if entrant.sandboxed else "--no-sandbox"


def _spec_of(entrant: Entrant) -> str:
    """From the working folder. What the user wrote may have been a whole class."""
    path = Path(entrant.files.folder or ".") if entrant.files.is_folder else entrant.main_file
    if path is None:
        return entrant.written_with("")
    is_near = path.is_relative_to(Path.cwd())
    return entrant.written_with(os.path.relpath(path) if is_near else str(path))
