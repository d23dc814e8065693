"""Making a league's configuration, and changing it as it is started again."""

from collections import Counter
from collections.abc import Sequence
from datetime import datetime, time
from pathlib import Path

from msgspec import structs

from plycourt.workflows.entrants import CLASS_LIMITS, EntryOptions, enter_all
from plycourt.workflows.games import open_game, spec_of, with_its_rules
from plycourt.workflows.league.roster import MAX_STUDENTS
from plycourt.workflows.runs.compare import fresh_openings
from plycourt.workflows.runs.tournament import secret_seed
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.limits import Limits
from plycourt_server.league.membership import Membership, hash_of
from plycourt_server.model.config import League, Member, RunConfig
from plycourt_server.model.entrant import Student
from plycourt_server.referee.seat import new_token

DEFAULT_STAFF = ("random",)
OPENINGS = 500
VERSIONS_A_DAY, MAX_A_DAY = 5, 1000


def new_league(game: str, limits: Limits, openings: str | Path | None) -> Membership:
    rules, seed = open_game(game), secret_seed()
    config = RunConfig(
        game=rules.spec,
        entrants=(),
        plan=League(staff=(), versions_a_day=VERSIONS_A_DAY, spectator_token=new_token()),
        openings=fresh_openings(rules, openings, OPENINGS, seed),
        seed=seed,
        limits=_bounded(limits),
    )
    return Membership(with_its_rules(config))


def require_same_terms(config: RunConfig, game: str | None, limits: Limits) -> None:
    """They may be given again, as a service's command does, but ratings rest on them."""
    if game is not None and spec_of(game) != config.game:
        raise InputError(f"this league plays {config.game}; for another game, start a new one")
    if limits != Limits() and _bounded(limits) != config.limits:
        raise InputError(f"this league's limits ({config.limits}) cannot change; start a new one")


def with_staff(register: Membership, agents: Sequence[str], entry: EntryOptions) -> Membership:
    """Those that it has already are passed over."""
    config, staff = register.config, register.plan.staff
    known = {register.entrant(name).spec for name in staff}
    texts = [text for text in agents or (() if staff else DEFAULT_STAFF) if text not in known]
    game, terms = parse_game(config.game), structs.replace(config, entrants=())
    added = enter_all((), game, config.limits, entry, staff=texts, run=terms).staff
    taken = {*staff, *(member.name for member in register.plan.members)}
    for entrant in added:
        if entrant.is_remote:
            raise InputError(f"--staff {entrant.spec}: a league has no remote seats")
        if entrant.name in taken:
            raise InputError(f"--staff: {entrant.name} is in the league already; add ,name=OTHER")
    own = (structs.replace(entrant.from_its_copy(), students=()) for entrant in added)
    config = structs.replace(config, entrants=(*config.entrants, *own))
    return Membership(config).changed(staff=(*staff, *(entrant.name for entrant in added)))


def with_students(
    register: Membership, students: Sequence[Student]
) -> tuple[Membership, dict[str, str]]:
    """Also the token of each who is new. Nobody is ever removed."""
    members, tokens = list(register.plan.members), {}
    ids = {member.id for member in members} - {None}
    times = Counter(student.name for student in students)
    for student in (student for student in students if student.id not in ids):
        namesake = next((member for member in members if member.name == student.name), None)
        if namesake and not (namesake.id and student.id) and times[student.name] == 1:
            continue
        is_shared = namesake or times[student.name] > 1 or student.name in register.plan.staff
        name = f"{student.name} ({student.id or 'student'})" if is_shared else student.name
        if all(member.name != name for member in members):
            tokens[name] = new_token()
            members.append(Member(name=name, id=student.id, link_hash=hash_of(tokens[name])))
    if len(members) > MAX_STUDENTS:
        raise InputError(f"that makes more than the limit of {MAX_STUDENTS:,} students")
    return register.changed(members=tuple(members)), tokens


def with_rules(
    register: Membership, deadline: str | None, versions_a_day: int | None
) -> Membership:
    if versions_a_day is not None:
        if not 1 <= versions_a_day <= MAX_A_DAY:
            raise InputError(f"--versions-a-day: {versions_a_day} is not from 1 to {MAX_A_DAY:,}")
        register = register.changed(versions_a_day=versions_a_day)
    return register if deadline is None else register.changed(deadline=_read_deadline(deadline))


def _bounded(limits: Limits) -> Limits:
    """The default is a time, not a depth, which a student's bot need not heed."""
    return limits if limits.bounds_search else limits.over(CLASS_LIMITS)


def _read_deadline(text: str) -> str | None:
    """In this machine's time zone unless it names one. A day alone means the end of that day."""
    if (text := text.strip()).lower() == "none":
        return None
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise InputError(f'--deadline: write "{text}" like "2027-05-01 17:00", or none') from None
    if len(text) <= len("2027-05-01"):
        moment = datetime.combine(moment, time(23, 59, 59))
    return (moment if moment.tzinfo else moment.astimezone()).isoformat()
