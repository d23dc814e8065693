"""The limit on a student's new versions, under a clock that has been wrong."""

from datetime import UTC, datetime, timedelta

import pytest

from plycourt.workflows.league.setup import new_league
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.limits import Limits
from plycourt_server.processes.versions import FileStore

NOW = datetime(2027, 3, 1, 12, tzinfo=UTC)
HOUR, MONTH = timedelta(hours=1), timedelta(days=30)


def after_uploads_at(*times):
    membership = new_league("tictactoe", Limits(), "1", FileStore())
    for time in times:
        version = membership.next_version("Ada", time)
        membership = membership.changed(versions=(*membership.plan.versions, version))
    return membership


def test_uploads_from_the_future_count_for_nothing():
    membership = after_uploads_at(NOW - HOUR, *[NOW + MONTH] * 5)
    membership.require_room("Ada", NOW)
    assert membership.left_today("Ada", NOW) == 4


def test_nor_do_they_when_their_day_comes_if_a_later_upload_has_shown_them_wrong():
    membership = after_uploads_at(*[NOW + MONTH] * 5, NOW)
    assert membership.left_today("Ada", NOW + MONTH + HOUR) == 5


def test_the_limit_holds_again_once_the_clock_is_right():
    membership = after_uploads_at(*[NOW + MONTH] * 5, NOW - HOUR, *[NOW] * 4)
    with pytest.raises(InputError, match="your next can come after 2027-03-02 11:00"):
        membership.require_room("Ada", NOW)
