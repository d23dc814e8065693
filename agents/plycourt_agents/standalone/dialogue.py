"""What is said to a person who plays a game, and what their answers mean."""

import io
import os
import sys
from collections.abc import Collection, Sequence

from plycourt_protocol.common.text import printable, shorten
from plycourt_protocol.games.drawing import BOARD_LEGEND, draw
from plycourt_protocol.games.interface import (
    MARKS,
    NOBODY,
    NOWHERE,
    Game,
    IllegalMove,
    MalformedMove,
    O,
    X,
    opposite,
)
from plycourt_protocol.games.notation import format_moves, legal_move, named_moves, play_moves

COMMANDS = {
    "hint": "suggest a move, which Enter then plays",
    "undo": "take back your last move",
    "resign": "give up this game",
    "quit": "stop playing",
    "help": "show this again",
}
MAX_LIST_LENGTH = 400
WINDOWS_TERMINALS = ("WT_SESSION", "TERM_PROGRAM", "TERM")
SHORT_FORMS = {"h": "hint", "u": "undo", "q": "quit", "exit": "quit", "?": "help"}


def colour_is_wanted() -> bool:
    """Whether to print in colour, judging by the terminal, NO_COLOR and FORCE_COLOR."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    # Windows' old console prints the codes as they are. Its successors name themselves.
    is_able = sys.platform != "win32" or not os.environ.keys().isdisjoint(WINDOWS_TERMINALS)
    return (is_able and sys.stdout.isatty()) or bool(os.environ.get("FORCE_COLOR"))


def print_in_utf8() -> None:
    """Make `print` use UTF-8. Into a file or a pipe, Windows could not otherwise draw a board."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # a notebook's is not
        sys.stdout.reconfigure(encoding="utf-8")


def say(text: str = "") -> None:
    """Print a line at once, with any control characters made harmless."""
    print(printable(text, keep="\n"), flush=True)


def outlook(proven: str | None, plies: int | None, value: float | None, depth: int | None) -> str:
    """Describe a searched move: `wins in 9`, `draws`, or `looks best (+3 at depth 7)`."""
    if proven == "draw":
        return "draws"
    if proven:
        return ("wins" if proven == "win" else "loses") + (f" in {plies}" if plies else "")
    if value is None or depth is None:
        return "looks best"
    return f"looks best ({value:+.6g} at depth {depth})"


class Dialogue:
    """One game, as the people at the keyboard see it. The caller reads what they type.

    `moves` and `state` are always those of the last board drawn, and a `suggestion` lasts until the
    next board.
    """

    def __init__(
        self,
        game: Game,
        names: Sequence[str],
        people: Collection[int],
        commands: Collection[str] = tuple(COMMANDS),
    ) -> None:
        """`names` are X's and O's, and `people` are the sides that are played at this keyboard."""
        self.game, self.people, self.commands = game, people, commands
        self.titles = {X: f"{names[0]} (X)", O: f"{names[1]} (O)"}
        self.moves: list[int] = []
        self.state = game.initial()
        self.suggestion: int | None = None

    def begin(self, moves: Sequence[int]) -> None:
        """Introduce the players and the commands, and draw the board after these opening moves."""
        game = self.game
        choices = sorted(game.legal_moves(game.initial()))
        example = game.move_name(choices[len(choices) // 2])
        say(f"{self.titles[X]} against {self.titles[O]}")
        say(f"Type a move, like {example}, or one of: {', '.join(self.commands)}.")
        say(BOARD_LEGEND + "\n" if game.cols else "")
        if moves:
            say(f"Starting from {self.written(moves)}.")
        self._show(moves)

    def follow(self, moves: Sequence[int]) -> None:
        """Say what was played or taken back since the last board, and draw the new one."""
        if list(moves) == self.moves:
            return
        say()
        if taken_back := self.moves[len(moves) :]:
            say(f"Took back {' and '.join(map(self.game.move_name, taken_back))}.")
        for ply in range(len(self.moves), len(moves)):
            title = self.titles[self.game.to_move(play_moves(self.game, moves[:ply]))]
            say(f"{ply + 1}. {title} plays {self.game.move_name(moves[ply])}")
        self._show(moves)

    def suggest(self, move: int, prospects: str) -> None:
        """Show a suggested move, which an empty line will then play."""
        self.suggestion = move
        say(f"Suggestion: {self.game.move_name(move)} {prospects}")

    def prompt(self) -> str:
        """Return the text that asks for a move."""
        title = printable(self.titles[self.game.to_move(self.state)])
        if self.suggestion is None:
            return f"{title}, your move: "
        return f"{title}, your move [Enter plays {self.game.move_name(self.suggestion)}]: "

    def understand(self, line: str) -> int | str | None:
        """Return the legal move or the command in a line; or else say what to type instead."""
        word = line.strip().lower()
        legal = named_moves(self.game, self.state)
        if line.strip() in legal:  # a move comes before a command, even if it is called "q"
            return legal[line.strip()]
        word = SHORT_FORMS.get(word, word)
        if not word and self.suggestion is not None:
            return self.suggestion
        if word in ("", "help"):
            self._help()
        elif word in self.commands:
            return word
        elif word in COMMANDS:
            say(f"This game allows no {word}.")
        else:
            try:
                return legal_move(self.game, self.state, line.strip())
            except MalformedMove as error:
                say(f"{error}. Type help for the commands.")
            except IllegalMove as error:
                say(f"{error}.")
        return None

    def conclude(self, verdict: str) -> None:
        """Say how the game ended, and list its moves."""
        winner = self.game.winner(self.state)
        if winner != NOBODY and self.game.traits.stuck_player_loses:
            say(f"{MARKS[opposite(winner)]} cannot move.")
        say(f"{printable(verdict)}.")
        if self.moves:
            say(f"Moves: {self.written(self.moves)}")

    def written(self, moves: Sequence[int]) -> str:
        """Write moves in the game's notation."""
        return format_moves(self.game, [self.game.move_name(move) for move in moves])

    def _show(self, moves: Sequence[int]) -> None:
        game = self.game
        self.moves = list(moves)
        self.state = play_moves(game, moves)
        self.suggestion = None
        last = game.square(play_moves(game, moves[:-1]), moves[-1]) if moves else None
        asking = game.to_move(self.state) in self.people
        board = draw(game, self.state, last=last, show_legal=asking, colour=colour_is_wanted())
        print(board, flush=True)
        legal = game.legal_moves(self.state)
        if asking and any(game.square(self.state, move) == NOWHERE for move in legal):
            say(shorten(f"Legal moves: {' '.join(map(game.move_name, legal))}", MAX_LIST_LENGTH))

    def _help(self) -> None:
        legal = sorted(self.game.legal_moves(self.state))
        say(f"Legal moves: {' '.join(map(self.game.move_name, legal))}")
        for command in self.commands:
            say(f"  {command:8}{COMMANDS[command]}")
        if "hint" in self.commands:
            say('"wins in 9" counts both players\' moves, the suggested one included.')
