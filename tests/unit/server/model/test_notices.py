"""No agent's notes crowd out the host's notices, or another agent's, in the feed or on a page."""

from plycourt_server.model import events
from plycourt_server.model.events import Feed, Notice
from plycourt_server.model.notice_board import NoticeBoard

WARNING = Notice("host", "the referee was held up")


def flood(agent, count=600):
    return [Notice("note", f"note {number}", agent) for number in range(count)]


def published(notices):
    heard = []
    feed = Feed(heard.append)
    for notice in notices:
        feed.notice(notice)
    return heard


def test_a_flood_of_notes_crowds_out_only_itself():
    later = [WARNING, Notice("note", "hello", "quiet"), Notice("failed_to_start", "why", "loud")]
    heard = published([*flood("loud"), *later, *later])
    left_out = Notice("note", "its notices after these 20 are left out", "loud")
    assert heard == [*flood("loud", 20), left_out, *later]


def test_any_number_of_agents_and_of_the_hosts_notices_is_heard(monkeypatch):
    monkeypatch.setattr(events, "MAX_REMEMBERED_NOTICES", 100)
    notices = [Notice("note", "hello", f"guest {number}") for number in range(600)]
    notices += [Notice("host", f"worker {number} was lost") for number in range(600)]
    assert published(notices) == notices


def test_the_page_shows_the_hosts_notices_first_and_shares_the_rest_of_its_room():
    quiet, failed = Notice("note", "hello", "quiet"), Notice("failed_to_start", "why", "c")
    loud = [notice for name in "abcde" for notice in flood(name, 20)]
    lines = NoticeBoard([WARNING, quiet, *loud, failed]).lines()
    assert len(lines) == 51
    assert lines[0] == str(WARNING)
    assert {"quiet: hello", "c: why", "e: note 0"} <= set(lines[:7])
