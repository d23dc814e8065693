"""Taking in a student's file: the limits on handing in, the check, and the saving."""

from collections import defaultdict, deque
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

import trio
from msgspec import structs

from plycourt_protocol.common.errors import HostError, InputError, RulesError
from plycourt_protocol.common.text import printable
from plycourt_protocol.wire.messages.league import Checked
from plycourt_protocol.wire.records import SIDES, Fault
from plycourt_server.league.membership import content_of
from plycourt_server.league.state import RunningLeague
from plycourt_server.league.uploads import Upload
from plycourt_server.model.config import Member, Version
from plycourt_server.model.entrant import Entrant, Fixture, Student, seeds_for
from plycourt_server.model.events import LogLine
from plycourt_server.processes import versions
from plycourt_server.referee.referee import Referee
from plycourt_server.reports.tables import what_happened

MAX_TRIES, TRIES_SECONDS = 30, 3600.0  # by one student, whatever comes of them
HOSTS_TROUBLE = "the server has trouble of its own, which is not your bot's fault; try again later"


class CheckSetup(NamedTuple):
    enter: Callable[[str, bytes], Entrant]
    """Given a file's name and content, it runs none of the code. Raises `InputError`."""
    rival: Entrant
    slots: trio.CapacityLimiter
    """Shared with the league's games."""


class SubmissionChecker:
    """Owns the uploads under way, of which each student has one at most."""

    def __init__(
        self, nursery: trio.Nursery, office: RunningLeague, referee: Referee, examiner: CheckSetup
    ) -> None:
        self._nursery, self._office = nursery, office
        self._referee, self._examiner = referee, examiner
        self._under_way: dict[str, Upload] = {}
        self._tries: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=MAX_TRIES))
        self._unwanted: set[str | None] = set()
        self._entering = trio.CapacityLimiter(1)  # parsing holds the GIL, and takes much memory

    def start(self, upload: Upload) -> None:
        name, now = self._sender(upload).name, trio.current_time()
        earlier, tries = self._under_way.get(name), self._tries[name]
        if earlier and earlier.has_arrived:
            raise InputError("your last file is still being checked; wait for its result")
        if len(tries) == MAX_TRIES and now - tries[0] < TRIES_SECONDS:
            raise InputError(f"the limit is {MAX_TRIES} tries an hour; test with: plycourt check")
        if earlier:
            earlier.finish(Checked(accepted=False, message="you have begun to send another file"))
        tries.append(now)
        self._under_way[name] = upload

    def arrive(self, upload: Upload) -> None:
        self._nursery.start_soon(self._settle, upload, self._sender(upload), _now())

    def _sender(self, upload: Upload) -> Member:
        self._office.register.require_open(_now())
        if (member := self._office.register.member_with(upload.token)) is None:
            raise InputError("this link has been replaced; ask for your new one")
        return member

    async def _settle(self, upload: Upload, member: Member, now: datetime) -> None:
        try:
            outcome = await self._judge(upload, member, now)
        except InputError as error:
            outcome = Checked(accepted=False, message=str(error))
        except RulesError:
            raise
        except HostError as error:  # it need not end the others' games
            self._office.run.feed.publish(LogLine(str(error)))
            outcome = Checked(accepted=False, message=HOSTS_TROUBLE)
        finally:
            del self._under_way[member.name]
            self._drop_unwanted_files()
        self._office.run.feed.publish(LogLine(f"{member.name}: {outcome.message}"))
        upload.finish(outcome)

    def _drop_unwanted_files(self) -> None:
        """Only between checks, since two students may have sent the very same ones."""
        if not any(upload.has_arrived for upload in self._under_way.values()):
            for digest in self._unwanted - self._office.register.config.digests:
                versions.forget(digest)
            self._unwanted.clear()

    async def _judge(self, upload: Upload, member: Member, now: datetime) -> Checked:
        version = self._office.register.next_version(member.name, now)
        try:
            entrant = await trio.to_thread.run_sync(
                lambda: self._examiner.enter(upload.name, upload.read()), limiter=self._entering
            )
        except InputError as error:
            return await self._fail(version, printable(str(error)))
        student = Student(name=member.name, id=member.id, submitted=version.submitted)
        entrant = structs.replace(entrant, name=version.name, students=(student,))
        version = structs.replace(version, content=content_of(entrant))
        try:
            return await self._take(version, entrant, now)
        finally:
            if entrant not in self._office.register.config.entrants:
                self._referee.pool.forget(entrant)
                self._unwanted.add(entrant.digest)

    async def _take(self, version: Version, entrant: Entrant, now: datetime) -> Checked:
        register = self._office.register
        if old := register.earlier_copy(version, entrant):
            return await self._bring_back(old)
        register.require_room(version.member, now)
        if fault := await self._first_fault(entrant):
            return await self._fail(version, what_happened(fault), fault.output or "")
        await self._office.change(lambda register: register.with_version(version, entrant))
        return Checked(accepted=True, message=f"version {version.number} passed, and now plays")

    async def _bring_back(self, old: Version) -> Checked:
        """Its games stand, so sending the same bot again buys no fresh luck."""
        same = f"this is version {old.number} again"
        if old.withdrawn:
            raise InputError(f"{same}, which the organiser has withdrawn")
        await self._office.change(lambda register: register.playing(old))
        return Checked(accepted=True, message=f"{same}; it plays, with the rating that it had")

    async def _fail(self, version: Version, problem: str, output: str = "") -> Checked:
        failed = structs.replace(version, problem=problem)
        await self._office.change(lambda register: register.with_failure(failed))
        register = self._office.register
        playing = register.member(version.member).playing
        kept = f". Version {register.version(playing).number} goes on playing" if playing else ""
        message = f"version {version.number} failed: {problem.removesuffix('.')}{kept}"
        return Checked(accepted=False, message=message, output=output)

    async def _first_fault(self, entrant: Entrant) -> Fault | None:
        """In a game with each colour against random moves. It need not play well."""
        config, rival = self._office.register.config, self._examiner.rival
        for number, side in enumerate(SIDES):
            fixture = Fixture(
                id=0,
                game=config.game,
                first=entrant if side == "X" else rival,
                second=rival if side == "X" else entrant,
                opening=config.openings[number % len(config.openings)],
                seeds=seeds_for(config.seed, number),
            )
            async with self._examiner.slots:
                result = (await self._referee.play(fixture)).result
            for fault in result.faults:
                if fault.side != side:
                    raise HostError(f"the opponent for checks failed: {what_happened(fault)}")
                return fault
        return None


def _now() -> datetime:
    return datetime.now().astimezone()
