"""Solving the positions of a run's games, so that its moves can be graded."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from rich.console import RenderableType
from rich.live import Live

from plycourt.display import progress_bar
from plycourt.terminal import err, say, warn
from plycourt_agents.native import interpreted_note
from plycourt_agents.solver.prover import Allowance
from plycourt_agents.solver.solver import Solver
from plycourt_agents.solver.support import can_solve, check_game
from plycourt_protocol.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import State
from plycourt_protocol.games.notation import play_moves
from plycourt_protocol.text import counted
from plycourt_protocol.units import format_duration
from plycourt_server.reports.grades import SolvedPosition, position_key
from plycourt_server.store.files import read_results, write_results
from plycourt_server.store.results import Results
from plycourt_server.system import usable_cores

DEFAULT_SECONDS = 60.0
MOST_THREADS = 4
SAVE_SECONDS = 1.0
LINE_SECONDS = 10.0


@dataclass
class Grading:
    """How far a run is graded, in moves after the openings."""

    moves: int
    graded: int

    def __str__(self) -> str:
        return f"{self.graded:,} of {counted(self.moves, 'move')}"


class _Line(NamedTuple):
    """The moves of one game."""

    moves: Sequence[str]
    opening: int


def grade_run(path: Path | str, seconds: float = DEFAULT_SECONDS) -> Grading:
    """Solve what `seconds` allow of the positions not yet solved, and keep them in the file.

    Progress goes to standard error. Raises `InputError` if the solver takes none of the games.
    """
    with read_results(Path(path)) as results:
        lines = _lines_by_game(results)
        backlogs = [_Backlog(results, spec, lines[spec]) for spec in lines]
    grading = Grading(sum(b.moves for b in backlogs), sum(b.graded for b in backlogs))
    if waiting := [b for b in _solvable(backlogs) if b.graded < b.moves]:
        say(f"Grading {counted(grading.moves, 'move')}, for up to {format_duration(seconds)}.")
        with write_results(Path(path)) as results, _showing(grading):
            for place, backlog in enumerate(waiting):
                seconds -= backlog.work(results, seconds / (len(waiting) - place), grading)
    unfinished = any(backlog.graded < backlog.moves for backlog in waiting)
    say(f"Graded {grading}." + " Grade again to go on, or with more time." * unfinished)
    return grading


class _Backlog:
    """The positions that a file's games of one kind went through."""

    def __init__(self, results: Results, spec: str, lines: Sequence[_Line]) -> None:
        self.game, self._spec, self._lines = parse_game(spec), spec, lines
        self._solved = results.grades(spec, SolvedPosition)
        self._unsaved: dict[str, SolvedPosition] = {}
        self.moves = sum(len(line.moves) - line.opening for line in lines)
        self.graded = sum(
            position_key(self.game, line.moves[:ply]) in self._solved
            for line in lines
            for ply in range(line.opening, len(line.moves))
        )

    def work(self, results: Results, seconds: float, grading: Grading) -> float:
        """Solve and save for up to `seconds` once the solver is compiled; return those it took."""
        solver = Solver(self.game, threads=min(usable_cores(), MOST_THREADS))
        if solver.why_interpreted:
            warn(interpreted_note("the solver", solver.why_interpreted))
        started = saved = told = perf_counter()
        try:
            for key, state, played in self._unsolved():
                found = self._solve(solver, state, played, started + seconds)
                if found is None:
                    break
                self._unsaved[key] = self._solved[key] = found
                self.graded += len(played)
                grading.graded += len(played)
                if (now := perf_counter()) - saved >= SAVE_SECONDS:
                    saved = now
                    self._save(results)
                if now - told >= LINE_SECONDS and not err.is_interactive:
                    told = now
                    say(f"{grading} graded")
        finally:
            self._save(results)
        return perf_counter() - started

    def _unsolved(self) -> Iterator[tuple[str, State, list[Sequence[str]]]]:
        """Each position, with the moves that lead through it and one ply on, once for each game.

        The latest come first: they are the cheapest, and a move is graded by the position after it.
        """
        for ply in range(max(len(line.moves) for line in self._lines), -1, -1):
            through: defaultdict[str, list[Sequence[str]]] = defaultdict(list)
            for moves, opening in self._lines:
                if opening <= ply <= len(moves):
                    through[position_key(self.game, moves[:ply])].append(moves[: ply + 1])
            keys = [key for key in through if key not in self._solved]
            # So a ply left half done favours no agent, and no one position blocks every later call.
            random.Random().shuffle(keys)
            for key in keys:
                state = play_moves(self.game, map(self.game.parse_move, through[key][0][:ply]))
                if not self.game.is_over(state):
                    yield key, state, [moves for moves in through[key] if len(moves) > ply]

    def _solve(
        self, solver: Solver, state: State, played: list[Sequence[str]], deadline: float
    ) -> SolvedPosition | None:
        if perf_counter() >= deadline:
            return None
        for moves in played:
            reply = self._solved.get(position_key(self.game, moves))
            if reply and reply.value == "loss":
                return SolvedPosition("win", moves[-1])
        proof = solver.prove(state, Allowance(deadline=deadline), distance=False)
        if proof.outcome is None:
            return None
        best = None if proof.outcome == "loss" else self.game.move_name(proof.best_move())
        return SolvedPosition(proof.outcome, best)

    def _save(self, results: Results) -> None:
        results.add_grades(self._spec, self._unsaved)
        self._unsaved.clear()


def _lines_by_game(results: Results) -> dict[str, list[_Line]]:
    lines = defaultdict(list)
    for result in results.games():
        lines[result.game].append(_Line(result.moves, len(result.opening)))
    return lines


def _solvable(backlogs: Sequence[_Backlog]) -> list[_Backlog]:
    """A standing server's file may mix games, and then those that can be graded are."""
    solvable = [backlog for backlog in backlogs if can_solve(backlog.game)]
    for backlog in backlogs:
        try:
            check_game(backlog.game)
        except InputError as error:
            reason = str(error).partition(". ")[0]  # its advice is for choosing an agent
            if not solvable:
                raise InputError(f"cannot grade this run, because {reason}") from None
            warn(f"some games stay ungraded, because {reason}")
    return solvable


@contextmanager
def _showing(grading: Grading) -> Iterator[None]:
    """A live bar in a terminal, and a last word after Ctrl-C."""

    def picture() -> RenderableType:
        return progress_bar(grading.graded, grading.moves, f"{grading} graded")

    try:
        with Live(console=err, get_renderable=picture, transient=True, redirect_stdout=False):
            yield
    except KeyboardInterrupt:
        say(f"Stopped with {grading} graded and saved.")
        raise
