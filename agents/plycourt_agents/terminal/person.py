"""A person at a terminal as a referee's client."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from plycourt_agents.remote.connection import Channel
from plycourt_agents.standalone.dialogue import COMMANDS, Dialogue, outlook, say
from plycourt_agents.terminal.keyboard import Keyboard
from plycourt_protocol.common.errors import InputError, ProtocolError
from plycourt_protocol.common.text import printable
from plycourt_protocol.common.units import format_duration
from plycourt_protocol.games import find_game
from plycourt_protocol.games.interface import Game, O, X
from plycourt_protocol.games.notation import legal_move
from plycourt_protocol.wire.codec import FromReferee
from plycourt_protocol.wire.limits import PERSON_WATCHDOG
from plycourt_protocol.wire.messages.playing import (
    Advice,
    Board,
    End,
    Error,
    Hint,
    Move,
    Presence,
    Ready,
    Resign,
    Start,
    Turn,
    Undo,
    Welcome,
)
from plycourt_protocol.wire.records import other
from plycourt_protocol.wire.search_report import SearchReport

POLL_SECONDS = 0.05  # between looks at the referee, while the person thinks
SILENT_SECONDS = 1.5  # of waiting, before saying what for
AMPLE_SECONDS = 600.0  # a watchdog this patient is not worth mentioning
OPTIONAL_COMMANDS = ("hint", "undo")
READY_PROMPT = "Press Enter when you are ready, and the clocks will start. "


class Quit(Exception):
    """The person typed quit, or their input ended."""


class Person:
    """Shows a person the referee's messages, and sends what they type. Call `attend` in a loop.

    Between games `_start` is None. On the person's turn `_turn` is set, and the keyboard is read
    while `_asking`, which is off while a hint or an undo is awaited. The referee is heard all the
    time, since a game may end while the person thinks.
    """

    def __init__(
        self,
        channel: Channel,
        *,
        games: Sequence[Game] = (),
        suggest: bool = False,
        both_sides: bool = False,
    ) -> None:
        """`games` are those opened on this side. The referee can name no other game file."""
        self._channel = channel
        self._games = games
        self._suggest = suggest
        self._both_sides = both_sides
        self._keyboard = Keyboard()
        self._start: Start | None = None
        self._dialogue: Dialogue | None = None
        self._turn: Turn | None = None
        self._asking = False
        """Whether the person is being asked to type something."""
        self._prompted = False
        self._awaited = ""
        """What to say that the person is waiting for, if the referee is silent for long."""
        self._readies_due = 0
        """The `Ready` messages held back until Enter is pressed, since they start the clock."""
        self._opponent_is_away = False

    @property
    def moves(self) -> str:
        """The moves of the latest game, as `--moves` reads them."""
        return self._dialogue.written(self._dialogue.moves) if self._dialogue else ""

    def attend(self) -> FromReferee | None:
        """Act on the referee's next message and return it, or None at the end. Raises `Quit`."""
        try:
            message = self._next_message()
        finally:
            self.leave_prompt()
        try:
            self._act_on_message(message)
        except InputError as error:
            raise ProtocolError(f"cannot follow the referee's game: {error}") from None
        return message

    def leave_prompt(self) -> None:
        """End the prompt's line, so that other output can follow. It is shown again later."""
        if self._prompted:
            self._prompted = False
            say()

    def _next_message(self) -> FromReferee | None:
        """Wait for the referee's next message, meanwhile acting on what the person types."""
        while self._readies_due or (self._asking and self._dialogue and self._turn):
            with suppress(TimeoutError):
                return self._channel.receive(0)
            if not self._prompted:
                self._prompted = True
                prompt = self._dialogue.prompt() if self._dialogue and self._turn else READY_PROMPT
                print(prompt, end="", flush=True)
            try:
                line = self._keyboard.read_line(POLL_SECONDS)
            except EOFError:
                raise Quit from None
            if line is not None:
                self._prompted = False
                if self._dialogue and self._turn:
                    self._act_on_line(self._dialogue, self._turn, line)
                else:
                    self._say_ready()
        if self._start and self._awaited and sys.stdout.isatty():
            with suppress(TimeoutError):
                return self._channel.receive(SILENT_SECONDS)
            say(f"Waiting for {self._awaited}...")
        return self._channel.receive()

    def _say_ready(self) -> None:
        for _ in range(self._readies_due):
            self._channel.send(Ready())
        self._readies_due = 0

    def _act_on_line(self, dialogue: Dialogue, turn: Turn, line: str) -> None:
        answer = dialogue.understand(line)
        self._asking = answer is None
        self._awaited = "the referee"
        match answer:
            case int(move):
                self._turn = None
                self._channel.send(Move(turn=turn.id, move=dialogue.game.move_name(move)))
            case "hint":
                self._ask_for_hint(turn)
            case "undo":
                self._channel.send(Undo(turn=turn.id))
            case "resign":
                self._channel.send(Resign())
            case "quit":
                raise Quit

    def _act_on_message(self, message: FromReferee | None) -> None:
        match message:
            case Welcome():  # after a dropped connection; the turn is asked again if it stands
                self._turn = None
                self._asking = False
                self._readies_due = 0
                if message.last_game and message.last_game.start == self._start:
                    self._act_on_message(message.last_game.end)
            case Start():
                self._get_ready(message)
            case Presence() if self._start:
                self._tell_of_opponent(self._start, message)
            case Board() if self._start:
                self._say_ready()  # the game is under way already
                self._follow(self._start, message.position.moves)
                self._awaited = printable(self._start.opponent or "")
            case Turn() if self._start:
                self._follow(self._start, message.moves)
                self._take_turn(self._start, message)
            case Advice() if self._dialogue and self._turn and message.turn == self._turn.id:
                _show_hint(message, self._dialogue)
                self._asking = True
            case Error() if self._start:
                say(f"The referee says: {printable(message.message)}.")
                self._asking = self._turn is not None
            case End() if self._start:
                self._follow(self._start, message.moves).conclude(message.verdict)
                self._start = None
                self._turn = None
                self._asking = False
                self._say_ready()  # every `Start` must be answered, even if its game is over

    def _get_ready(self, start: Start) -> None:
        if start != self._start:  # the same one comes again after a dropped connection
            self._start = start
            self._dialogue = None
            self._opponent_is_away = False
            if start.number:
                say(f"Game {start.number} of {start.total}.")
        self._turn, self._asking = None, False
        self._readies_due += 1
        if not (start.number and start.limits.timed and sys.stdin and sys.stdin.isatty()):
            self._say_ready()

    def _tell_of_opponent(self, start: Start, presence: Presence) -> None:
        is_away = other(start.side) in presence.away
        if is_away != self._opponent_is_away:
            self._opponent_is_away = is_away
            news = "has lost the connection" if is_away else "is back"
            say(f"{printable(start.opponent or '')} {news}.")

    def _follow(self, start: Start, names: list[str]) -> Dialogue:
        """Show the game up to these moves, beginning its dialogue if there is none yet."""
        game = find_game(start.game, self._games)
        moves, state = [], game.initial()
        for name in names:
            moves.append(legal_move(game, state, name))
            state = game.result(state, moves[-1])
        if self._dialogue is not None:
            self._dialogue.follow(moves)
            return self._dialogue
        players = [printable(name or "guest") for name in (self._channel.name, start.opponent)]
        self._dialogue = Dialogue(
            game,
            players if start.side == "X" else players[::-1],
            people=[X, O] if self._both_sides else [X if start.side == "X" else O],
            commands=[
                word for word in COMMANDS if word in start.allows or word not in OPTIONAL_COMMANDS
            ],
        )
        self._dialogue.begin(moves)
        return self._dialogue

    def _take_turn(self, start: Start, turn: Turn) -> None:
        self._turn = turn
        times = [time for time in (turn.limits.move_time, turn.limits.clock) if time is not None]
        time = min(times, default=start.limits.watchdog or PERSON_WATCHDOG)
        if times or time < AMPLE_SECONDS:
            say(f"You have {format_duration(time)}.")
        self._asking = True
        if self._suggest and "hint" in start.allows:
            self._ask_for_hint(turn)

    def _ask_for_hint(self, turn: Turn) -> None:
        self._asking = False
        self._awaited = "a suggestion"
        self._channel.send(Hint(turn=turn.id))


def _show_hint(advice: Advice, dialogue: Dialogue) -> None:
    found = advice.search or SearchReport()
    move = legal_move(dialogue.game, dialogue.state, advice.move)
    dialogue.suggest(move, outlook(found.proven, found.plies_to_end, found.value, found.depth))
