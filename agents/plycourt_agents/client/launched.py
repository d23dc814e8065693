"""The client that plays any `Player` against a referee."""

from collections.abc import Callable

from plycourt_agents.player import Budget, NotAMove, Player
from plycourt_protocol.codec import FromReferee
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import Game, State
from plycourt_protocol.messages.playing import (
    LONGEST_NOTE,
    MOST_NOTES,
    Move,
    Ready,
    Start,
    Turn,
)
from plycourt_protocol.text import printable, shorten


class AgentClient:
    """Answers the referee's messages. It does no I/O: send whatever `answer` returns."""

    def __init__(self, load: Callable[[Game], Player]) -> None:
        self._load = load
        self._spec = ""
        self._game: Game
        self._player: Player
        self._moves: list[str] = []
        self._state: State = None

    def answer(self, message: FromReferee) -> Ready | Move | None:
        if isinstance(message, Turn):
            return self._move(message)
        if isinstance(message, Start):
            return self._get_ready(message)
        return None

    def _get_ready(self, start: Start) -> Ready:
        notes: list[str] = []
        if start.game != self._spec:
            self._game = parse_game(start.game)
            self._player = self._load(self._game)
            self._spec = start.game
            notes = [shorten(printable(note), LONGEST_NOTE) for note in self._player.notes]
        self._moves, self._state = [], self._game.initial()
        self._player.new_game(start.seed)
        return Ready(notes=notes[:MOST_NOTES])

    def _move(self, turn: Turn) -> Move:
        budget = Budget.for_turn(turn.limits)
        try:
            choice = self._player.choose(self._follow(turn.moves), budget)
        except NotAMove as error:
            return Move(turn=turn.id, move=shorten(printable(str(error)), LONGEST_NOTE))
        return Move(turn=turn.id, move=self._game.move_name(choice.move), search=choice.search)

    def _follow(self, moves: list[str]) -> State:
        """The state after `moves`, playing only those that are new since the last turn."""
        game = self._game
        if moves[: len(self._moves)] != self._moves:
            self._moves, self._state = [], game.initial()
        for name in moves[len(self._moves) :]:
            self._state = game.result(self._state, game.parse_move(name))
        self._moves = moves
        return self._state
