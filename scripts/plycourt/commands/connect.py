"""`plycourt connect`: play at a referee that somebody else runs."""

from dataclasses import asdict
from typing import Annotated

from cyclopts import Parameter

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, LimitFlags
from plycourt.commands.joining_flags import DEFAULT_JOINING, JoiningFlags
from plycourt.commands.network_flags import for_other_accounts
from plycourt.terminal import say, tell
from plycourt.workflows.play.connect import (
    ANY_GAME,
    GameEnded,
    GuestOptions,
    PlayingSession,
    open_session,
    prepare_player,
)
from plycourt_agents.remote.invitation import link_to
from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_agents.terminal.person import Person, Quit
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted, printable

GuestFlags = Annotated[GuestOptions, Parameter(name="*", group="As a guest of serve")]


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
    player = prepare_player(agent, name, guest, asdict(limits), entry.options())
    connection = joining.client(url, player.hello)
    player.requests(connection)  # refuses wrong flags now, before anything connects
    with connection:
        say(f"Joined {connection.invitation.url} as {printable(connection.name or 'a guest')}.")
        with open_session(player, connection, suggest=suggest, on_notice=tell) as session:
            if session.is_invited and not connection.welcome.playing:
                say("Waiting for your games.")
            _play(session, connection)


def _play(session: PlayingSession, connection: ReconnectingClient) -> None:
    """Show the news of the session's games, and say what becomes of one that the user leaves."""
    client = session.client
    try:
        for news in session.play():
            if isinstance(news, GameEnded):
                _tell_of_end(news, in_person=isinstance(client, Person))
            elif news.code is not None:
                _tell_how_a_friend_joins(connection, news.code, news.token)
            else:
                _tell_of_waiting(session)
    except (Quit, KeyboardInterrupt, InputError) as reason:
        if session.game and session.is_invited:
            say("Your game goes on, and so does your clock; the same command rejoins it.")
        elif session.game:
            session.resign()
            say("Leaving resigns the game.")
        if not isinstance(reason, Quit):
            raise
    finally:
        if session.game and isinstance(client, Person) and client.moves:
            say(f"The moves so far: {client.moves}")
        if (games := session.outcomes.total()) > 1:
            counts = (f"{session.outcomes[word]:,} {word}" for word in ("won", "drawn", "lost"))
            print(f"{counted(games, 'game')}: {', '.join(counts)}.")


def _tell_how_a_friend_joins(connection: ReconnectingClient, code: str, token: str | None) -> None:
    invitation = connection.invitation
    address = "INVITATION" if invitation.token else invitation.url
    command = shell.join(["plycourt", "connect", address, "--accept", code])
    say(f"Waiting for your friend, who joins with: {printable(command)}")
    if token and not invitation.token:
        say(printable(for_other_accounts(token)))
    page = invitation.url.replace("ws", "http", 1)
    say(f"  or in a browser: {printable(link_to(page, join=code, token=token))}")


def _tell_of_waiting(session: PlayingSession) -> None:
    say("Waiting for another guest who asks for the same game and limits.")
    if session.house_agents:
        house = printable(", ".join(session.house_agents))
        say(f"To play the house instead, add --against with one of: {house}")


def _tell_of_end(ended: GameEnded, *, in_person: bool) -> None:
    """Print a game's result, unless a person has just seen it under the board."""
    start, end = ended
    if end is None or not in_person:
        verdict = "it ended while the connection was down" if end is None else end.verdict
        text = f"Game {start.game_id}, as {start.side} against {start.opponent}: {verdict}."
        print(printable(text), flush=True)
