"""The runs as they are played, in the terminal, and afterwards as a text file."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.live import Live

from plycourt.terminal import out
from plycourt.workflows.study.measurements import StudyRun
from plycourt.workflows.study.tables import moves_table
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import Game, Square, State
from plycourt_protocol.messages.playing import Board
from plycourt_protocol.positions import walk
from plycourt_protocol.records import GameResult
from plycourt_protocol.text import counted
from plycourt_server.model.events import Event, GameSaved, PositionChanged
from plycourt_server.reports.as_terminal import print_blocks, render_block
from plycourt_server.reports.document import Block, Boards, Diagram, Heading, Paragraph

LEGEND = "(X) is the last move, [X] a stone of the winning line, and # a blocked square."


class Narrator:
    """Reads the referee's events, and shows the games that are played while it is `narrating`."""

    def __init__(self) -> None:
        self._listening = False
        self._number = 1
        self._live: Live | None = None
        self._shown: list[Diagram] = []

    @contextmanager
    def narrating(self) -> Iterator[None]:
        print_blocks(out, [Paragraph(LEGEND)])
        self._listening = True
        try:
            yield
        finally:
            self._listening = False
            self._leave_boards()

    def read(self, event: Event) -> None:
        if self._listening and isinstance(event, PositionChanged):
            self._follow(event.game.board())
        elif self._listening and isinstance(event, GameSaved):
            self._leave_boards()
            print_blocks(out, [ending(event.record.result)])
            self._number += 1

    def _follow(self, board: Board) -> None:
        if self._live is None:
            out.print()
            print_blocks(out, [_heading(self._number, board.first)])
            self._live, self._shown = Live(console=out, auto_refresh=False), []
            self._live.start()
        game, moves = parse_game(board.game), board.position.moves
        *_, (state, last) = walk(game, moves)
        if diagram := _diagram(game, state, last, len(moves), game.is_over(state)):
            self._shown.append(diagram)
            self._live.update(render_block(Boards(self._shown), out.width), refresh=True)

    def _leave_boards(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None
            out.line(not out.is_interactive)  # Live ends its last line only in a terminal


def diagrams(result: GameResult) -> list[Diagram]:
    """The initial state, a few on the way, and the final one."""
    game = parse_game(result.game)
    found = (
        _diagram(game, state, last, ply, ply == len(result.moves))
        for ply, (state, last) in enumerate(walk(game, result.moves))
    )
    return [diagram for diagram in found if diagram]


def ending(result: GameResult) -> Paragraph:
    plies = counted(len(result.moves), "ply", "plies")
    return Paragraph(f"{result.verdict()}. Path of {plies}: {' '.join(result.moves)}")


def run_transcript(run: StudyRun) -> list[Block]:
    result = run.record.result
    heading = _heading(result.id, result.first)
    return [heading, Boards(diagrams(result)), ending(result), moves_table(run.record)]


def _heading(number: int, name: str) -> Heading:
    return Heading(f"Run {number}: {name} (X) against the reference (O)")


def _diagram(
    game: Game, state: State, last: Square | None, ply: int, is_final: bool
) -> Diagram | None:
    """The plies shown depend on the board alone, since nobody knows yet how long the game is."""
    cells = game.cols * game.rows
    if is_final:
        return Diagram(f"Final state, ply {ply}", game, state, last)
    if ply in (0, cells // 7, cells // 3, cells * 3 // 5):
        return Diagram(f"After ply {ply}" if ply else "Initial state", game, state, last)
    return None
