"""`plycourt connect`: play at a referee that somebody else runs."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass, replace
from functools import partial

from cyclopts import Parameter

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, LimitFlags
from plycourt.commands.joining_flags import DEFAULT_JOINING, JoiningFlags
from plycourt.commands.network_flags import for_other_accounts
from plycourt.commands.play import read_side
from plycourt.terminal import say, tell, warn
from plycourt.workflows.games import as_offered, open_game
from plycourt.workflows.play.connect import Client, GuestSession
from plycourt.workflows.play.local_agent import LocalAgent, check_agent
from plycourt_agents.remote.invitation import link_to
from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_agents.terminal.person import Person, Quit
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted, printable, shorten
from plycourt_protocol.games import parse_game, source_of
from plycourt_protocol.games.notation import format_moves, read_moves
from plycourt_protocol.wire.messages.lobby import Accept, Challenge, LobbyRequest, Waiting
from plycourt_protocol.wire.messages.playing import End, Hello, Start
from plycourt_protocol.wire.records import SIDES
from plycourt_server.hosting.terms import ANYONE, FRIEND
from plycourt_server.referee.background import BackgroundReferee

MAX_GAMES = 1_000_000
LONGEST_WORD = 200  # that a message's names and codes may have


@Parameter(name="*", group="As a guest of serve")
@dataclass(frozen=True, kw_only=True)
class GuestFlags:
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


ANY_GAME = GuestFlags()


def run(
    url: str,
    agent: str | None = None,
    /,
    *,
    name: str | None = None,
    suggest: bool = False,
    entry: EntryFlags = NO_ENTRY_FLAGS,
    guest: GuestFlags = ANY_GAME,
    limits: LimitFlags = NO_LIMITS,
    joining: JoiningFlags = DEFAULT_JOINING,
) -> None:
    """Join a referee, in person or with a bot.

    Args:
        url: A link that the server printed. HOST:PORT will do if the server is your own, or if
            the token is in PLYCOURT_TOKEN.
        agent: Who plays, like bot.py or "cmd:node bot.js". Without one, you do.
        name: A guest's name; the agent's, or "guest", unless given.
        suggest: Ask for a hint before each of your moves, where the game allows hints.
    """
    game = open_game(guest.game) if guest.game else None
    guest = replace(guest, game=game.spec if game else None)
    own_name = None if agent is None else check_agent(agent, game, entry.options())
    line = joining.line(url, Hello(name=_word(name or own_name or "guest"), person=agent is None))
    code = guest.accept or line.invitation.code
    requests = _requests(guest, code, limits)
    with ExitStack() as stack:
        stack.enter_context(line)
        say(f"Joined {line.invitation.url} as {printable(line.name or 'a guest')}.")
        if game is not None:  # a referee with two game files of one name offers each by its folder
            game = as_offered(game, line.welcome.menu)
            guest = replace(guest, game=game.spec)
            requests = _requests(guest, code, limits)
        invited = line.welcome.token is None
        if invited:
            _take_seat(
                line,
                ignoring=bool(name) or _asked(guest) != ANY_GAME or limits != NO_LIMITS,
            )
        client: Client
        if agent is None:
            client = _in_person(line, suggest)
        else:
            client = local = LocalAgent(
                agent, line, stack.enter_context(BackgroundReferee(tell)), entry.options()
            )
            if not (invited or code):
                local.warm_up(game or parse_game(Challenge().game))
        on_end = partial(_tell_of_end, in_person=agent is None)
        on_waiting = partial(_tell_of_waiting, line, guest)
        _stay(
            GuestSession(line, None if invited else requests, on_waiting, on_end), client, invited
        )


def _word(text: str) -> str:
    return shorten(printable(text.strip()), LONGEST_WORD)


def _asked(flags: GuestFlags) -> GuestFlags:
    """A game file is no request: it is this side's copy of whatever rules the seat has."""
    return replace(flags, game=None) if flags.game and source_of(flags.game) else flags


def _requests(flags: GuestFlags, code: str | None, limits: LimitFlags) -> Iterator[LobbyRequest]:
    """What a guest will ask for. Wrong flags are refused now, before anything connects."""
    if not 1 <= flags.games <= MAX_GAMES:
        raise InputError(f"--games: {flags.games} is not from 1 to {MAX_GAMES:,}")
    against = _word(flags.against or ANYONE)
    if flags.games > 1 and (code or against == FRIEND):
        raise InputError("a friend's code is good for one game; drop --games")
    if code:
        if _asked(flags) != GuestFlags(accept=flags.accept) or limits != NO_LIMITS:
            raise InputError(
                "your friend's challenge sets the game and its limits; drop those flags"
            )
        return iter([Accept(code=_word(code))])
    limits.parse()
    given = {k.replace("_", "-"): _word(str(v)) for k, v in asdict(limits).items() if v is not None}
    game = parse_game(flags.game or Challenge().game)
    moves = format_moves(game, [*map(game.move_name, read_moves(game, flags.moves or ""))])
    open_sides = (None, None) if against in (ANYONE, FRIEND) else SIDES
    sides = (read_side(flags.side),) * 2 if flags.side else open_sides
    return (
        Challenge(game=game.spec, against=against, side=sides[n % 2], moves=moves, limits=given)
        for n in range(flags.games)
    )


def _take_seat(line: ReconnectingClient, *, ignoring: bool) -> None:
    if ignoring:
        warn("this invitation is for a seat, so its organiser has set the name, games and limits")
    if not line.welcome.playing:
        say("Waiting for your games.")


def _in_person(line: ReconnectingClient, suggest: bool) -> Person:
    person = Person(line, suggest=suggest)

    def interrupt(text: str) -> None:
        person.leave_prompt()
        warn(text)

    line.notify = interrupt
    return person


def _stay(visit: GuestSession, client: Client, invited: bool) -> None:
    try:
        visit.stay(client)
    except (Quit, KeyboardInterrupt, InputError) as reason:
        if visit.game and invited:
            say("Your game goes on, and so does your clock; the same command rejoins it.")
        elif visit.game:
            visit.resign()
            say("Leaving resigns the game.")
        if not isinstance(reason, Quit):
            raise
    finally:
        if visit.game and isinstance(client, Person) and client.moves:
            say(f"The moves so far: {client.moves}")
        if (games := visit.outcomes.total()) > 1:
            counts = (f"{visit.outcomes[word]:,} {word}" for word in ("won", "drawn", "lost"))
            print(f"{counted(games, 'game')}: {', '.join(counts)}.")


def _tell_of_waiting(line: ReconnectingClient, flags: GuestFlags, waiting: Waiting) -> None:
    if waiting.code is not None:
        invitation = "INVITATION" if line.invitation.token else line.invitation.url
        command = shell.join(["plycourt", "connect", invitation, "--accept", waiting.code])
        say(f"Waiting for your friend, who joins with: {printable(command)}")
        if waiting.token and not line.invitation.token:
            say(printable(for_other_accounts(waiting.token)))
        page = line.invitation.url.replace("ws", "http", 1)
        link = link_to(page, join=waiting.code, token=waiting.token)
        return say(f"  or in a browser: {printable(link)}")
    say("Waiting for another guest who asks for the same game and limits.")
    if house := line.welcome.menu.get(parse_game(flags.game or Challenge().game).name):
        say(f"To play the house instead, add --against with one of: {printable(', '.join(house))}")
    return None


def _tell_of_end(start: Start, end: End | None, *, in_person: bool) -> None:
    if end is None or not in_person:
        verdict = "it ended while the connection was down" if end is None else end.verdict
        text = f"Game {start.game_id}, as {start.side} against {start.opponent}: {verdict}."
        print(printable(text), flush=True)
