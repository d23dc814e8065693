"""The job of `connect`: playing at a referee that somebody else runs.

A player is either *invited* to a seat, and plays whatever games the organiser's run gives it, or a
*guest* of `serve`, who asks for each game. `prepare_player` reads the user's wishes before anything
connects, and `open_session` starts to play once the referee has said which of the two it is.
"""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from plycourt.workflows.entrants import EntryOptions
from plycourt.workflows.games import as_offered, open_game
from plycourt.workflows.notes import notify
from plycourt.workflows.play.local import read_side
from plycourt.workflows.play.local_agent import LocalAgent, check_agent
from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_agents.terminal.person import Person
from plycourt_protocol.common.errors import InputError, PlycourtError
from plycourt_protocol.common.text import printable, shorten
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import format_moves, read_moves
from plycourt_protocol.wire.codec import FromReferee
from plycourt_protocol.wire.limits import parse_limits
from plycourt_protocol.wire.messages.lobby import Accept, Challenge, LobbyRequest, Waiting
from plycourt_protocol.wire.messages.playing import End, Error, Hello, Resign, Start, Welcome
from plycourt_protocol.wire.records import SIDES
from plycourt_server.hosting.terms import ANYONE, FRIEND
from plycourt_server.model.events import Notice
from plycourt_server.referee.background import BackgroundReferee

MAX_GAMES = 1_000_000
MAX_WORD_LENGTH = 200  # of a name or a code in a message


@dataclass(frozen=True, kw_only=True)
class GuestOptions:
    """What a guest asks the referee for. These are flags of `connect`, described for its help."""

    game: str | None = None
    """The game to ask for; connect4 unless given."""
    against: str | None = None
    """A house agent, "anyone" who asks for the same game (the default), or a "friend"."""
    side: str | None = None
    """X or O. Unless given, it alternates against the house, and is drawn against a guest."""
    moves: str | None = None
    """Moves to start from, like 4453 or "b2 a1"."""
    games: int = 1
    """How many games to play."""
    accept: str | None = None
    """The code of a friend's challenge, which has set the game."""


ANY_GAME = GuestOptions()


@dataclass(frozen=True, kw_only=True)
class Participant:
    """Who will play at the referee, and which games they will ask for if they are a guest."""

    agent: str | None
    """The agent as the user wrote it, or None if the user plays in person."""
    hello: Hello
    is_named: bool
    """Whether the name in `hello` is one that the user has given."""
    entry: EntryOptions
    guest: GuestOptions
    game: Game | None
    """The game that the user has named, if any."""
    limits: Mapping[str, str]
    """The limits that the user has given, as they were typed."""

    @property
    def game_or_default(self) -> Game:
        """The game that a challenge of this player's is for."""
        return self.game or parse_game(Challenge().game)

    @property
    def has_wishes(self) -> bool:
        """Whether the user has asked for a certain game, opponent, side, opening or limit.

        To name a game file is no such wish: that is this side's copy of whatever rules it is given.
        """
        names_a_game = self.game is not None and self.game.source is None
        others = replace(self.guest, game=None, accept=None)
        return names_a_game or others != ANY_GAME or bool(self.limits)

    def requests(self, connection: ReconnectingClient) -> Iterator[LobbyRequest]:
        """Return what a guest sends to get each of its games. Raises `InputError` at once."""
        guest = self.guest
        if not 1 <= guest.games <= MAX_GAMES:
            raise InputError(f"--games: {guest.games} is not from 1 to {MAX_GAMES:,}")
        against = _word(guest.against or ANYONE)
        code = guest.accept or connection.invitation.code
        if guest.games > 1 and (code or against == FRIEND):
            raise InputError("a friend's code is good for one game; drop --games")
        if code:
            if self.has_wishes:
                raise InputError(
                    "your friend's challenge sets the game and its limits; drop those flags"
                )
            return iter([Accept(code=_word(code))])
        parse_limits(self.limits)
        limits = {name.replace("_", "-"): _word(str(text)) for name, text in self.limits.items()}
        game = self.game_or_default
        moves = format_moves(game, [*map(game.move_name, read_moves(game, guest.moves or ""))])
        open_sides = (None, None) if against in (ANYONE, FRIEND) else SIDES
        sides = (read_side(guest.side),) * 2 if guest.side else open_sides
        return (
            Challenge(
                game=game.spec, against=against, side=sides[n % 2], moves=moves, limits=limits
            )
            for n in range(guest.games)
        )


def prepare_player(
    agent: str | None,
    name: str | None,
    guest: GuestOptions,
    limits: Mapping[str, str | None],
    entry: EntryOptions,
) -> Participant:
    """Check the game and the agent, and settle the player's name. Raises `InputError`."""
    game = open_game(guest.game) if guest.game else None
    own_name = None if agent is None else check_agent(agent, game, entry)
    return Participant(
        agent=agent,
        hello=Hello(name=_word(name or own_name or "guest"), person=agent is None),
        is_named=bool(name),
        entry=entry,
        guest=guest,
        game=game,
        limits={limit: text for limit, text in limits.items() if text is not None},
    )


@contextmanager
def open_session(
    player: Participant,
    connection: ReconnectingClient,
    *,
    suggest: bool,
    on_notice: Callable[[Notice], None],
) -> Iterator["PlayingSession"]:
    """Get ready to play through an open `connection`. An agent's process lasts for the block."""
    if player.game is not None:
        # A referee that has two game files of one name offers each under its folder's name.
        player = replace(player, game=as_offered(player.game, connection.welcome.menu))
    requests = player.requests(connection)
    is_invited = connection.welcome.token is None
    if is_invited and (player.has_wishes or player.guest.accept or player.is_named):
        notify("this invitation is for a seat, so its organiser has set the name, games and limits")
    games = [player.game] if player.game else []
    with ExitStack() as stack:
        client: Client
        if player.agent is None:
            client = _in_person(connection, games, suggest)
        else:
            background = BackgroundReferee(on_notice, file_store=player.entry.file_store)
            stack.enter_context(background)
            client = LocalAgent(player.agent, connection, background, player.entry, games)
            if not (is_invited or player.guest.accept or connection.invitation.code):
                client.warm_up(player.game_or_default)
        house_agents = connection.welcome.menu.get(player.game_or_default.name, ())
        yield PlayingSession(connection, client, None if is_invited else requests, house_agents)


def _in_person(connection: ReconnectingClient, games: Sequence[Game], suggest: bool) -> Person:
    person = Person(connection, games=games, suggest=suggest)

    def interrupt(text: str) -> None:
        person.leave_prompt()
        notify(text)

    connection.notify = interrupt
    return person


def _word(text: str) -> str:
    return shorten(printable(text.strip()), MAX_WORD_LENGTH)


class Client(Protocol):
    """Whoever chooses the moves: a person at the keyboard, or an agent on this machine."""

    def attend(self) -> FromReferee | None:
        """Act on the referee's next message and return it, or return None at its goodbye."""


class GameEnded(NamedTuple):
    """The news that one of the player's games is over."""

    start: Start
    end: End | None
    """None if the game ended while the connection was down, and its result is not known."""


class PlayingSession:
    """A player's games at one referee, from the welcome to the last game's end.

    A guest sends each of `requests` in turn, and gets a game for each. So it is always in one of
    three states: its request is unanswered, it waits for an opponent, or its `game` is under way.
    An unanswered request is sent again after a dropped connection. An invited player has no
    `requests`, and plays whatever it is given until the referee says goodbye.
    """

    def __init__(
        self,
        connection: ReconnectingClient,
        client: Client,
        requests: Iterable[LobbyRequest] | None,
        house_agents: Sequence[str],
    ) -> None:
        self._connection = connection
        self._requests = None if requests is None else iter(requests)
        self._unanswered: LobbyRequest | None = None
        self.client = client
        self.is_invited = requests is None
        self.house_agents = house_agents
        """The referee's own agents that a guest could play instead of another guest."""
        self.game: Start | None = None
        """The message that began the game under way, if there is one."""
        self.outcomes: Counter[str] = Counter()
        """How many games were "won", "drawn", "lost" or "unseen"."""

    def play(self) -> Iterator[Waiting | GameEnded]:
        """Play all the games, and yield each wait for an opponent and each game's end."""
        going_on = self._ask_for_a_game()
        while going_on and (message := self.client.attend()) is not None:
            going_on = yield from self._handle(message)
        if going_on and (self.game or self._requests):
            raise PlycourtError(
                f"the referee stopped {'during' if self.game else 'before'} the game"
            )

    def resign(self) -> None:
        """Give up the game that is under way."""
        self._connection.send(Resign())

    def _handle(self, message: FromReferee) -> Generator[Waiting | GameEnded, None, bool]:
        """Follow one message of the referee's, yield any news, and return whether to play on."""
        match message:
            case Start() if message.game_id is not None:
                if self.game not in (None, message):
                    yield from self._end_game(self._missed_end())
                self.game, self._unanswered = message, None
            case Waiting():
                self._unanswered = None
                yield message
            case Error() if self._unanswered:
                raise InputError(f"the referee says: {printable(message.message)}")
            case End():
                yield from self._end_game(message)
                return self._ask_for_a_game()
            case Welcome(playing=False) if self.game:
                yield from self._end_game(self._missed_end())
                return self._ask_for_a_game()
            case Welcome(playing=False) if self._unanswered:
                self._connection.send(self._unanswered)
        return True

    def _missed_end(self) -> End | None:
        """Return the end of the current game, if the referee told of it on rejoining."""
        last = self._connection.latest_welcome.last_game
        return last.end if last and last.start == self.game else None

    def _ask_for_a_game(self) -> bool:
        """Send a guest's next request, and return False if it has none left."""
        if self._requests is None:
            return True
        self._unanswered = next(self._requests, None)
        if self._unanswered is not None:
            self._connection.send(self._unanswered)
        return self._unanswered is not None

    def _end_game(self, end: End | None) -> Iterator[GameEnded]:
        """Count the current game's outcome, and yield the news of it."""
        start, self.game = self.game, None
        if start is not None:
            self.outcomes[_outcome(start, end)] += 1
            yield GameEnded(start, end)


def _outcome(start: Start, end: End | None) -> str:
    if end is None or end.called_off:
        return "unseen"
    if end.winner is None and end.reason == "normal":
        return "drawn"
    return "won" if end.winner == start.side else "lost"
