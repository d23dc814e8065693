"""When the referee gives up on an entrant that will not start."""

import pytest

from plycourt_server.model.events import Feed, Notice
from plycourt_server.referee.account import Offence
from plycourt_server.referee.failed_starts import START_ATTEMPTS, FailedStarts
from plycourt_server.referee.seat import Seat

CRASH = Offence("failed_to_start", "it exited", output="Traceback\nImportError: no numpy")


def failures_until_given_up(starts):
    for count in range(1, 10):
        starts.count_failure("bot", CRASH)
        if starts.standing_offence("bot") == CRASH:
            return count
    return None


def test_an_entrant_that_never_started_gets_one_attempt_and_the_organiser_hears_why():
    heard = []
    assert failures_until_given_up(FailedStarts(Feed(heard.append))) == 1
    (notice,) = heard
    assert notice == Notice("failed_to_start", notice.text, "bot")
    assert notice.text.endswith("it exited: ImportError: no numpy")


@pytest.mark.parametrize(("remote", "attempts"), [(False, START_ATTEMPTS), (True, 1)])
def test_a_success_wipes_out_earlier_failures(remote, attempts):
    starts = FailedStarts(Feed())
    failures_until_given_up(starts)
    starts.count_success(Seat("bot", remote=remote))
    assert starts.standing_offence("bot") is None
    assert failures_until_given_up(starts) == attempts


def test_clearing_allows_just_one_more_attempt():
    starts = FailedStarts(Feed())
    starts.count_success(Seat("bot", remote=False))
    failures_until_given_up(starts)
    starts.clear("bot")
    assert starts.standing_offence("bot") is None
    assert failures_until_given_up(starts) == 1
