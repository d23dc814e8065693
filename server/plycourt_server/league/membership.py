"""Who is in a league, and which of their versions plays. Each change gives a new configuration."""

import hashlib
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Any

from msgspec import structs

from plycourt_protocol.common.errors import InputError, unknown
from plycourt_server.league.plan import League, Member, Version
from plycourt_server.model.config import RunConfig
from plycourt_server.model.entrant import Entrant
from plycourt_server.processes.versions import FileStore

MAX_VERSIONS = 4000  # that have played; the time of a fit grows with the cube of their number
MAX_FAILURES_KEPT = 10  # for each student
DAY = timedelta(days=1)


def hash_of(token: str | None) -> str:
    """The hash that a league stores in place of a student's token.

    A token is 128 random bits, so a plain hash is as safe as a slow one.
    """
    return hashlib.sha256((token or "").encode(errors="replace")).hexdigest()


def content_of(entrant: Entrant, file_store: FileStore) -> str:
    """A digest of the bytes in an entrant's files, whatever the files are called."""
    files = file_store.files_in(entrant.digest)
    digests = sorted(hashlib.sha256(file.content or b"").digest() for file in files)
    return hashlib.sha256(b"".join(digests)).hexdigest()


class Membership:
    """A league's configuration, with the questions and changes that concern its students.

    It never changes. Each method that makes a change returns a new one, and saves nothing.
    """

    def __init__(self, config: RunConfig) -> None:
        assert isinstance(config.plan, League)
        self.config = config
        self.plan = config.plan

    def member(self, name: str) -> Member:
        """The student of this name. Raises `InputError` if there is none."""
        members = {member.name: member for member in self.plan.members}
        if name not in members:
            raise unknown("student", name, members)
        return members[name]

    def member_with(self, token: str | None) -> Member | None:
        """The student whose link has this token, if any."""
        link_hash = hash_of(token)
        return next((each for each in self.plan.members if each.link_hash == link_hash), None)

    def versions_of(self, name: str) -> list[Version]:
        """A student's versions, the oldest first, with those that failed."""
        return [version for version in self.plan.versions if version.member == name]

    def version(self, name: str) -> Version:
        """The version of this name. Raises `InputError` unless one has passed its check."""
        for version in self.plan.versions:
            if version.name == name and version.problem is None:
                return version
        raise InputError(f'there is no version "{name}"; they are named like "Ada Lovelace v2"')

    def entrant(self, name: str) -> Entrant:
        """The entrant of this name, which must be an accepted version or one of the staff."""
        return next(entrant for entrant in self.config.entrants if entrant.name == name)

    def earlier_copy(
        self, version: Version, entrant: Entrant, file_store: FileStore
    ) -> Version | None:
        """The student's accepted version that is the very same bot as this new one, if any.

        Among several files the names matter, since they decide which one is the bot and what it
        imports. An entrant's digest covers those. A lone file is the same bot under any name.
        """
        is_lone_file = len(file_store.files_in(entrant.digest)) == 1
        for old in self.versions_of(version.member):
            has_same_bytes = old.problem is None and old.content == version.content
            if has_same_bytes and (is_lone_file or self.entrant(old.name).digest == entrant.digest):
                return old
        return None

    def left_today(self, name: str, now: datetime) -> int:
        """How many more new versions a student may hand in just now."""
        return max(0, self.plan.versions_a_day - len(self._times_today(name, now)))

    def require_open(self, now: datetime) -> None:
        """Raise `InputError` if the deadline has passed."""
        if not self.plan.deadline:
            return
        deadline = datetime.fromisoformat(self.plan.deadline)
        if now > deadline:
            raise InputError(f"submissions closed on {deadline:%Y-%m-%d at %H:%M %Z}")

    def require_room(self, name: str, now: datetime) -> None:
        """Raise `InputError` if the league is full, or the student has no version left today."""
        if len(self.config.entrants) >= MAX_VERSIONS:
            raise InputError(f"the league is full, with {MAX_VERSIONS:,} versions")
        if not self.left_today(name, now):
            free = self._times_today(name, now)[-self.plan.versions_a_day] + DAY
            raise InputError(
                f"the limit is {self.plan.versions_a_day} new versions in 24 hours; your next can "
                f"come after {free:%Y-%m-%d %H:%M %Z}"
            )

    def next_version(self, name: str, now: datetime) -> Version:
        """Make the record of a student's next version, without adding it."""
        number = max((version.number for version in self.versions_of(name)), default=0) + 1
        submitted = now.isoformat(timespec="seconds")
        return Version(name=f"{name} v{number}", member=name, number=number, submitted=submitted)

    # Changes

    def changed(self, **fields: Any) -> "Membership":
        """A copy in which these fields of the plan are replaced."""
        return Membership(structs.replace(self.config, plan=structs.replace(self.plan, **fields)))

    def with_link(self, name: str, token: str) -> "Membership":
        """A copy in which a student has this token, and their old one no longer works."""
        return self._with_member(name, link_hash=hash_of(token))

    def with_failure(self, version: Version) -> "Membership":
        """A copy that lists a failed version, and drops the student's oldest failures."""
        failures = [each for each in self.versions_of(version.member) if each.problem]
        dropped = failures[: 1 - MAX_FAILURES_KEPT]
        return self.changed(
            versions=(*(v for v in self.plan.versions if v not in dropped), version)
        )

    def with_version(self, version: Version, entrant: Entrant) -> "Membership":
        """A copy that has a newly accepted version, which now plays for its student."""
        config = structs.replace(self.config, entrants=(*self.config.entrants, entrant))
        return Membership(config).changed(versions=(*self.plan.versions, version)).playing(version)

    def playing(self, version: Version) -> "Membership":
        """A copy in which this version plays for its student."""
        return self._with_member(version.member, playing=version.name)

    def withdrawing(self, name: str) -> "Membership":
        """A copy in which a version is withdrawn.

        If it was playing, its student's latest other accepted version plays in its place.
        """
        gone = self.version(name)
        marked = structs.replace(gone, withdrawn=True)
        after = self.changed(versions=_swapped(self.plan.versions, gone, marked))
        if self.member(gone.member).playing != name:
            return after
        left = [v.name for v in after.versions_of(gone.member) if not (v.problem or v.withdrawn)]
        return after._with_member(gone.member, playing=left[-1] if left else None)

    def _with_member(self, name: str, **fields: Any) -> "Membership":
        member = self.member(name)
        return self.changed(
            members=_swapped(self.plan.members, member, structs.replace(member, **fields))
        )

    def _times_today(self, name: str, now: datetime) -> list[datetime]:
        """When the student's accepted versions of the last 24 hours came, the earliest first.

        A time that is later than now, or than the student's next upload, came from a clock that
        was wrong. It counts for nothing.
        """
        times: list[datetime] = []
        latest_possible = now
        for version in reversed(self.versions_of(name)):
            time = datetime.fromisoformat(version.submitted)
            if time > latest_possible:
                continue
            latest_possible = time
            if version.problem is None and now - time < DAY:
                times.append(time)
        return times[::-1]


def _swapped(items: Iterable[Any], old: object, new: object) -> tuple[Any, ...]:
    return tuple(new if item is old else item for item in items)
