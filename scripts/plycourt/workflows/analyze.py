"""Searching single positions in this process, with no referee."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from typing import Any

from msgspec import structs

from plycourt.workflows.traces import Step, narrate
from plycourt_agents.adapters.user_files import describe_failure
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_agents.player import Budget, NotAMove
from plycourt_agents.search.algorithms import ALGORITHMS
from plycourt_agents.search.deepening import OPPOSITE_OUTCOME
from plycourt_agents.search.player import TextbookPlayer
from plycourt_agents.search.scores import WIN, plies_to_win_or_loss
from plycourt_agents.search.trace import trace_search
from plycourt_agents.specs import load_player
from plycourt_protocol.errors import InputError, PlycourtError
from plycourt_protocol.games import default_depth
from plycourt_protocol.games.interface import NOBODY, Game, State
from plycourt_protocol.games.notation import status
from plycourt_protocol.limits import Limits
from plycourt_protocol.search_report import SearchReport

MOVE_VALUE_KEYS = ("value", "proven", "plies_to_end", "path")


@dataclass(frozen=True)
class Analysis:
    game: Game
    state: State
    best_move: int | None
    """None in a finished game."""
    report: SearchReport
    """Empty for an agent that reports nothing."""

    def as_json(self, values: Mapping[int, SearchReport] | None = None) -> dict[str, Any]:
        best = None if self.best_move is None else self.game.move_name(self.best_move)
        legal = sorted(self.game.legal_moves(self.state))
        found = {
            "status": status(self.game, self.state),
            "legal_moves": [self.game.move_name(move) for move in legal],
            "best_move": best,
            **structs.asdict(self.report),
            "path": self.report.path or ([best] if best else []),
        }
        if values is not None:
            found["move_values"] = {
                self.game.move_name(move): {key: getattr(report, key) for key in MOVE_VALUE_KEYS}
                for move, report in values.items()
            }
        return found


class Analyst:
    """One agent, loaded once, to be asked about any number of positions."""

    def __init__(self, game: Game, spec: AgentSpec, limits: Limits, seed: int = 0) -> None:
        self.game, self.spec, self._seed = game, spec, seed
        self.limits = spec.limits.over(limits).or_depth(default_depth(game))
        with self._running_its_code():
            self.player = load_player(spec, game)

    def analyze(self, state: State) -> Analysis:
        return self._search(state, self.limits)

    def move_values(self, analysis: Analysis) -> dict[int, SearchReport]:
        """Each legal move's value, from a search of its own; empty if the agent gives no values."""
        if analysis.report.value is None and analysis.report.proven is None:
            return {}
        moves = sorted(self.game.legal_moves(analysis.state))
        return {move: self._rate(analysis, move) for move in moves}

    def trace(self, analysis: Analysis, most_nodes: int) -> Step:
        """The tree behind `analysis`, from an interpreted repeat of its deepest search."""
        require_traceable(self.spec)
        assert isinstance(self.player, TextbookPlayer)
        algorithm, depth = ALGORITHMS[self.spec.kind], analysis.report.depth or 1
        with self._running_its_code():
            root = trace_search(algorithm, self.player.settings, analysis.state, depth, most_nodes)
        return narrate(self.game, self.spec.kind, root)

    def _search(self, state: State, limits: Limits) -> Analysis:
        if self.game.is_over(state):
            return Analysis(self.game, state, None, _finished(self.game, state))
        with self._running_its_code():
            self.player.new_game(self._seed)
            choice = self.player.choose(state, Budget.for_turn(limits))
        if choice.move not in self.game.legal_moves(state):
            reason = self.game.why_illegal(state, choice.move)
            raise PlycourtError(f"{self.spec.name} chose an illegal move: {reason}")
        return Analysis(self.game, state, choice.move, choice.search or SearchReport())

    def _rate(self, analysis: Analysis, move: int) -> SearchReport:
        if isinstance(self.player, TextbookPlayer):
            with self._running_its_code():
                return self.player.rate(analysis.state, move, analysis.report.depth or 1)
        depth = self.limits.depth and max(1, self.limits.depth - 1)
        after = self.game.result(analysis.state, move)
        reply = self._search(after, structs.replace(self.limits, depth=depth)).report
        return _one_ply_earlier(reply, self.game.move_name(move))

    @contextmanager
    def _running_its_code(self) -> Iterator[None]:
        """What a user's file prints is kept out of the results, and what it raises is explained."""
        try:
            with redirect_stdout(sys.stderr):
                yield
        except NotAMove as error:
            raise PlycourtError(f"{self.spec.name} chose no move: {error}") from error
        except (Exception, SystemExit) as error:
            if isinstance(error, PlycourtError) or not self.spec.files:
                raise
            failure = describe_failure(error, self.spec.files[0])
            raise PlycourtError(f"{self.spec.name} failed with {failure}") from error


def require_traceable(spec: AgentSpec) -> None:
    if spec.kind not in ALGORITHMS:
        raise InputError(f"{spec.name} cannot be traced; use --agent with {', '.join(ALGORITHMS)}")


def _finished(game: Game, state: State) -> SearchReport:
    winner = game.winner(state)
    won = winner == game.to_move(state)
    return SearchReport(
        value=0 if winner == NOBODY else WIN if won else -WIN,
        proven="draw" if winner == NOBODY else "win" if won else "loss",
        depth=0,
        plies_to_end=0,
        nodes_visited=0,
        nodes_generated=0,
        nodes_expanded=0,
        seconds=0.0,
    )


def _one_ply_earlier(reply: SearchReport, move: str) -> SearchReport:
    """What the opponent's report after `move` says for the player who made it."""
    value = reply.value and -reply.value
    if value and plies_to_win_or_loss(value) is not None:
        value += 1 if value < 0 else -1
    return SearchReport(
        value=value,
        path=[move, *(reply.path or ())],
        proven=OPPOSITE_OUTCOME[reply.proven],
        plies_to_end=None if reply.plies_to_end is None else reply.plies_to_end + 1,
    )
