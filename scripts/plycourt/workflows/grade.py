"""Solving the positions of a run's games, so that its moves can be graded."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from plycourt.workflows.notes import notify
from plycourt_agents.native import interpreted_note
from plycourt_agents.solver.prover import Allowance
from plycourt_agents.solver.solver import Solver
from plycourt_agents.solver.support import can_solve, check_game
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted
from plycourt_protocol.games import is_built_in, parse_game
from plycourt_protocol.games.interface import State
from plycourt_protocol.games.notation import play_moves
from plycourt_server.reports.grades import SolvedPosition, position_key
from plycourt_server.store.files import read_results, write_results
from plycourt_server.store.results import Results
from plycourt_server.system import usable_cores

DEFAULT_SECONDS = 60.0
MAX_THREADS = 4
SAVE_SECONDS = 1.0


@dataclass
class Grading:
    """How much of a run has been graded. Only the moves after the openings are counted."""

    moves: int
    graded: int
    can_go_on: bool
    """Whether any of the rest are within the solver's reach."""

    def __str__(self) -> str:
        return f"{self.graded:,} of {counted(self.moves, 'move')}"


class _GameMoves(NamedTuple):
    """The moves of one game, and how many of them were its opening."""

    moves: Sequence[str]
    opening: int


def grade_run(
    path: Path | str,
    seconds: float = DEFAULT_SECONDS,
    *,
    on_progress: Callable[[Grading], None] = lambda grading: None,
) -> Grading:
    """Grade the moves in a results file against perfect play, and return how far that got.

    The positions that are not yet solved are solved for up to `seconds`, and kept in the file. So
    a second call goes on where the first stopped, even if it was stopped by Ctrl-C. `on_progress`
    is told how things stand at the start, and after each position. Raises `InputError` if the
    solver can solve none of the file's games.
    """
    path = Path(path)
    with read_results(path) as results:
        lines = _lines_by_game(results)
        for spec in [spec for spec in lines if not is_built_in(spec)]:
            if len(lines) == 1:
                raise InputError(f"cannot grade this run, because the solver cannot solve {spec}")
            notify(f"some games stay ungraded, because the solver cannot solve {spec}")
            del lines[spec]
        backlogs = [_Backlog(results, spec, lines[spec]) for spec in lines]
    waiting = [b for b in _solvable(backlogs) if b.graded < b.moves]

    def standing() -> Grading:
        moves, graded = sum(b.moves for b in backlogs), sum(b.graded for b in backlogs)
        return Grading(moves, graded, any(b.graded < b.moves for b in waiting))

    on_progress(standing())
    for place, backlog in enumerate(waiting):
        solver = Solver(backlog.game, threads=min(usable_cores(), MAX_THREADS))
        if solver.why_interpreted:
            notify(interpreted_note("the solver", solver.why_interpreted))
        started = perf_counter()
        deadline = started + seconds / (len(waiting) - place)
        with write_results(path) as results:
            backlog.work(solver, results, deadline, lambda: on_progress(standing()))
        seconds -= perf_counter() - started
    return standing()


class _Backlog:
    """The positions that a file's games went through under one set of rules, to be solved.

    `graded` counts the moves whose positions are solved, and grows as `work` goes on.
    """

    def __init__(self, results: Results, spec: str, lines: Sequence[_GameMoves]) -> None:
        self.game, self._spec, self._lines = parse_game(spec), spec, lines
        self._solved = results.grades(spec, SolvedPosition)
        self._unsaved: dict[str, SolvedPosition] = {}
        self.moves = sum(len(line.moves) - line.opening for line in lines)
        self.graded = sum(
            position_key(self.game, line.moves[:ply]) in self._solved
            for line in lines
            for ply in range(line.opening, len(line.moves))
        )

    def work(
        self, solver: Solver, results: Results, deadline: float, on_solved: Callable[[], None]
    ) -> None:
        """Solve positions until the deadline. What is solved is saved, however this ends."""
        saved = perf_counter()
        try:
            for key, state, played in self._unsolved():
                if (found := self._solve(solver, state, played, deadline)) is None:
                    break
                self._unsaved[key] = self._solved[key] = found
                self.graded += len(played)
                if (now := perf_counter()) - saved >= SAVE_SECONDS:
                    saved = now
                    self._save(results)
                on_solved()
        finally:
            self._save(results)

    def _unsolved(self) -> Iterator[tuple[str, State, list[Sequence[str]]]]:
        """Yield each unsolved position: its key, its state, and how each game went on from it.

        That last is the list of moves up to and including the one made there. The latest positions
        come first, since they are the cheapest, and since a move is graded by the position after
        it.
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


def _lines_by_game(results: Results) -> dict[str, list[_GameMoves]]:
    lines = defaultdict(list)
    for result in results.games():
        lines[result.game].append(_GameMoves(result.moves, len(result.opening)))
    return lines


def _solvable(backlogs: Sequence[_Backlog]) -> list[_Backlog]:
    """Pick out the backlogs that the solver takes. A standing server's file may mix games."""
    solvable = [backlog for backlog in backlogs if can_solve(backlog.game)]
    for backlog in backlogs:
        try:
            check_game(backlog.game)
        except InputError as error:
            reason = str(error).partition(". ")[0]  # its advice is for choosing an agent
            if not solvable:
                raise InputError(f"cannot grade this run, because {reason}") from None
            notify(f"some games stay ungraded, because {reason}")
    return solvable
