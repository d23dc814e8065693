"""A league's front desk: who a link belongs to, and what each may see and do."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime

import trio
from msgspec import structs

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import decode_text
from plycourt_protocol.common.units import format_size
from plycourt_protocol.wire.messages.base import Message
from plycourt_protocol.wire.messages.league import (
    Code,
    LeagueRequest,
    ShowCode,
    ShowStudent,
    StudentPage,
    Withdraw,
)
from plycourt_protocol.wire.messages.playing import Hello, Welcome
from plycourt_server.hosting.server import Hosting, open_server
from plycourt_server.league.state import RunningLeague
from plycourt_server.league.submissions import CheckSetup, SubmissionChecker
from plycourt_server.league.uploads import Upload
from plycourt_server.model.events import LogLine
from plycourt_server.network.connection import ClientConnection, Refusal
from plycourt_server.processes.versions import File
from plycourt_server.referee.referee import Referee
from plycourt_server.referee.seat import new_token
from plycourt_server.reports.league import version_rows
from plycourt_server.reports.replays import brief_of
from plycourt_server.store.files import read_results
from plycourt_server.tournament.run import ActiveRun

LOSSES_SHOWN = 10
CODE_SHOWN = 200_000  # bytes of a version's Python

NOT_YOURS = "only its own student and the organiser may see that"


class LeagueService:
    """Owns who may see what. A student is known by their token alone, never by what they ask."""

    def __init__(self, office: RunningLeague, intake: SubmissionChecker) -> None:
        self._office, self._intake = office, intake

    def member_with(self, token: str | None) -> str | None:
        member = self._office.register.member_with(token)
        return member.name if member else None

    def entrants_of(self, token: str | None) -> frozenset[str]:
        own = self._office.register.versions_of(self.member_with(token) or "")
        return frozenset(version.name for version in own)

    def admit(self, connection: ClientConnection, hello: Hello, welcome: Welcome) -> Upload:
        if hello.role != "submitter":
            raise Refusal("a league plays the bots that are handed in; use: plycourt submit")
        connection.send(welcome)
        return Upload(connection, hello.token or "", self._intake.start, self._intake.arrive)

    async def answer(self, request: LeagueRequest, token: str | None, organiser: bool) -> Message:
        if isinstance(request, ShowStudent):
            if not (organiser or request.name == self.member_with(token)):
                raise InputError(NOT_YOURS)
            return await self._page(request.name)
        if isinstance(request, ShowCode):
            if not (organiser or request.version in self.entrants_of(token)):
                raise InputError(NOT_YOURS)
            return await self._code(request.version)
        if not organiser:
            raise InputError("only the organiser may do that")
        if isinstance(request, Withdraw):
            await self._office.change(lambda register: register.withdrawing(request.version))
            self._office.run.feed.publish(LogLine(f"{request.version} is withdrawn"))
            return await self._page(self._office.register.version(request.version).member)
        new = new_token()
        await self._office.change(lambda register: register.with_link(request.name, new))
        self._office.run.feed.publish(LogLine(f"{request.name} has a new link"))
        return structs.replace(await self._page(request.name), token=new)

    async def _page(self, name: str) -> StudentPage:
        register = self._office.register
        playing = register.member(name).playing or ""
        losses, (game_id, output) = await self._office.read(
            lambda file: (file.latest_losses(playing, LOSSES_SHOWN), file.latest_output(playing))
        )
        return StudentPage(
            name=name,
            versions=version_rows(register.plan, self._office.leaderboard, name),
            left_today=register.left_today(name, datetime.now().astimezone()),
            losses=[*map(brief_of, losses)],
            output=output,
            output_game=game_id,
        )

    async def _code(self, name: str) -> Code:
        register = self._office.register
        entrant = register.entrant(register.version(name).name)
        files = await self._office.read(lambda file: _as_text(file.files(entrant.digest)))
        return Code(version=name, files=files)


def _as_text(files: list[File]) -> dict[str, str]:
    shown, room = {}, CODE_SHOWN
    for name, _, content in files:
        size = len(content or b"")
        is_shown = name.lower().endswith(".py") and size <= room
        room -= size * is_shown
        shown[name] = (
            decode_text(content or b"") if is_shown else f"({format_size(size)}, not shown)"
        )
    return shown


@asynccontextmanager
async def open_league(
    hosting: Hosting, examiner: CheckSetup, run: ActiveRun, referee: Referee
) -> AsyncIterator[None]:
    with read_results(run.results.path, snapshot=False) as archive:
        office = RunningLeague(run, referee.pool, archive)
        async with trio.open_nursery() as nursery:
            desk = LeagueService(office, SubmissionChecker(nursery, office, referee, examiner))
            await nursery.start(office.keep_rating)
            async with open_server(hosting, run, referee, members=desk):
                yield
            nursery.cancel_scope.cancel()
