"""Guests of a standing server, and the games that they find with the house or one another."""

import random
from dataclasses import dataclass
from itertools import count

import trio
from msgspec import structs

from plycourt_protocol.errors import HostError, InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.limits import Limits
from plycourt_protocol.messages.lobby import Accept, Challenge, LobbyRequest, Waiting
from plycourt_protocol.messages.playing import Error, Hello, Resign
from plycourt_protocol.records import SIDES, Side
from plycourt_protocol.text import counted, printable, shorten
from plycourt_server.hosting.terms import ADVISER, ANYONE, FRIEND, House, Terms, read_terms
from plycourt_server.model.entrant import Entrant, Fixture, seeds_for
from plycourt_server.model.events import Notice
from plycourt_server.network.link import Link
from plycourt_server.referee.referee import Referee
from plycourt_server.referee.runner import REJOIN_SECONDS, Aids
from plycourt_server.referee.seat import Seat, new_token, same_token
from plycourt_server.tournament.run import ActiveRun

LONGEST_NAME = 40
INVITATION_SECONDS = 900.0  # for a host that is away: a phone drops the page to send the link
MOST_AWAY = 2000  # guests remembered after their connection has gone


@dataclass(eq=False)
class _Offer:
    terms: Terms
    side: Side | None
    code: str | None


class Lobby:
    """Owns the guests between their games: their names, their offers, and who is playing."""

    def __init__(
        self, nursery: trio.Nursery, referee: Referee, run: ActiveRun, house: House
    ) -> None:
        self._nursery, self._referee, self._run = nursery, referee, run
        self.house = house
        self._offers: dict[Seat, _Offer] = {}
        self._playing: set[Seat] = set()
        self._house_games = 0
        self._game_ids = count(1)
        nursery.start_soon(self._forget_absentees)

    def admit(self, link: Link, hello: Hello) -> Seat:
        seat = self._referee.pool.invite(self._free_name(hello.name))
        seat.welcome = structs.replace(seat.welcome, token=seat.token, menu=self.house.menu)
        seat.on_request = lambda request: self._serve(seat, request)
        seat.join(link, hello)
        return seat

    def remind(self, seat: Seat) -> None:
        """Tell a guest that has come back of its challenge, if that still stands."""
        if seat in self._offers:
            seat.send(Waiting(code=self._offers[seat].code))

    def _free_name(self, wanted: str | None) -> str:
        name = shorten(printable((wanted or "").strip()), LONGEST_NAME) or "guest"
        guests = self._referee.pool.invited
        if name in guests and self._is_absent(guests[name]) and guests[name] not in self._offers:
            self._dismiss(guests[name])
        house = {ADVISER, *(agent for agents in self.house.menu.values() for agent in agents)}
        names = (name if number == 1 else f"{name} {number}" for number in count(1))
        return next(name for name in names if name not in guests and name not in house)

    def _serve(self, seat: Seat, request: LobbyRequest | Resign) -> None:
        try:
            if seat in self._playing:
                raise InputError("finish or resign your game first")
            if isinstance(request, Accept):
                return self._accept(seat, request.code)
            self._offers.pop(seat, None)
            if isinstance(request, Challenge):
                self._challenge(seat, request)
        except InputError as error:
            seat.send(Error(message=printable(str(error))))

    def _challenge(self, seat: Seat, challenge: Challenge) -> None:
        code = new_token() if challenge.against == FRIEND else None
        offer = _Offer(read_terms(challenge, self.house), challenge.side, code)
        if challenge.against not in (ANYONE, FRIEND):
            self._play_the_house(seat, offer, challenge.against)
        elif host := next((s for s, o in self._offers.items() if s.link and _fit(o, offer)), None):
            self._play_a_guest(host, seat, offer.side)
        else:
            self._offers[seat] = offer
            seat.send(Waiting(code=code))

    def _accept(self, seat: Seat, code: str) -> None:
        for host, offer in self._offers.items():
            if offer.code and same_token(code, offer.code):
                if host is seat:
                    raise InputError("this invitation is your own; send it to your friend")
                self._offers.pop(seat, None)
                return self._play_a_guest(host, seat, None)
        raise InputError("this invitation has been used or withdrawn; ask for a new one")

    def _play_a_guest(self, host: Seat, guest: Seat, guest_side: Side | None) -> None:
        offer = self._offers.pop(host)
        players = [_as_entrant(seat, offer.terms.limits) for seat in (host, guest)]
        swap = guest_side == "X" if guest_side else (offer.side or random.choice(SIDES)) == "O"
        self._begin([host, guest], players[:: -1 if swap else 1], offer.terms, Aids())

    def _play_the_house(self, seat: Seat, offer: _Offer, agent: str) -> None:
        if self._house_games >= self.house.most_games:
            busy = counted(self.house.most_games, "game")
            raise InputError(f"the house is playing its limit of {busy}; try again soon")
        game, limits = parse_game(offer.terms.game), offer.terms.limits
        players = [
            _as_entrant(seat, Limits() if seat.person else limits),
            self.house.enter(agent, game, limits),
        ]
        adviser = self._referee.adviser(self.house.adviser(game), game.spec)
        aids = Aids(undo="own", adviser=adviser) if seat.person else Aids()
        for name in (agent, ADVISER):  # one slow start must not bar it from every later game
            self._referee.pool.pardon(name)
        self._house_games += 1
        swap = (offer.side or random.choice(SIDES)) == "O"
        self._begin([seat], players[:: -1 if swap else 1], offer.terms, aids)

    def _begin(self, guests: list[Seat], players: list[Entrant], terms: Terms, aids: Aids) -> None:
        game_id = next(self._game_ids)
        fixture = Fixture(
            id=game_id,
            pair=game_id,
            game=terms.game,
            first=players[0],
            second=players[1],
            opening=terms.opening,
            seeds=seeds_for(self._run.config.seed, game_id),
        )
        self._playing.update(guests)
        self._nursery.start_soon(self._hold, guests, fixture, aids)

    async def _hold(self, guests: list[Seat], fixture: Fixture, aids: Aids) -> None:
        try:
            record = await self._referee.play(fixture, aids)
        except HostError as error:  # it need not end the others' games
            self._run.feed.notice(Notice("host", str(error)))
            for seat in guests:
                seat.hang_up("the server cannot hold this game; try again later")
            return
        finally:
            self._playing.difference_update(guests)
            self._house_games -= len(guests) == 1
        await self._run.deliver(record)

    def _is_absent(self, seat: Seat) -> bool:
        return seat.link is None and seat not in self._playing

    def _dismiss(self, seat: Seat) -> None:
        self._offers.pop(seat, None)
        self._referee.pool.dismiss(seat)

    async def _forget_absentees(self) -> None:
        since: dict[Seat, float] = {}
        while True:
            await trio.sleep(1)
            now, guests = trio.current_time(), self._referee.pool.invited.values()
            since = {seat: since.get(seat, now) for seat in guests if self._is_absent(seat)}
            for place, seat in enumerate(reversed(since)):
                patience = INVITATION_SECONDS if seat in self._offers else REJOIN_SECONDS
                if now - since[seat] > patience or place >= MOST_AWAY:
                    self._dismiss(seat)


def _fit(waiting: _Offer, new: _Offer) -> bool:
    public = waiting.code is None and new.code is None
    return public and waiting.terms == new.terms and (new.side is None or new.side != waiting.side)


def _as_entrant(seat: Seat, limits: Limits) -> Entrant:
    if seat.person:  # --watchdog is for programs
        limits = structs.replace(limits, watchdog=None)
    return Entrant(name=seat.name, limits=limits)
