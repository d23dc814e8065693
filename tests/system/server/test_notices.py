"""No agent's notes crowd out the host's notices, or another agent's."""

import json
import sys

import pytest
from serving import serving
from user_files import write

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


CHATTY = """
import json, os
from websockets.sync.client import connect

with connect(os.environ["PLYCOURT_URL"], subprotocols=["plycourt.v1"], proxy=None) as referee:
    referee.send(json.dumps({"type": "hello", "token": os.environ["PLYCOURT_TOKEN"]}))
    for message in map(json.loads, referee):
        if message["type"] == "start":
            notes = [f"game {message['game_id']}, note {number}" for number in range(8)]
            is_last = message["game_id"] == 70
            if __file__.endswith("quiet.py"):
                notes = ["a late word"] if is_last else []
            referee.send(json.dumps({"type": "ready", "notes": notes}))
        elif message["type"] == "turn":
            move = message["legal_moves"][0]
            referee.send(json.dumps({"type": "move", "turn": message["id"], "move": move}))
"""


def field():
    write({"loud.py": CHATTY, "quiet.py": CHATTY})
    agents = [f"cmd:{sys.executable} {name}.py,name={name}" for name in ("loud", "quiet")]
    flags = ("--game", "tictactoe", "--openings", 0, "--rounds", 35, "--concurrency", 1)
    return ("tournament", *agents, *flags, "--out", "run.db")


@pytest.mark.usefixtures("here")
@pytest.mark.parametrize("flags", [(), ("--cluster", "local")])
def test_a_note_that_follows_a_flood_reaches_the_terminal_the_file_and_the_page(
    plycourt, here, flags
):
    done = plycourt(*field(), *flags, "--json")
    assert "quiet: a late word" in done.stderr
    assert "quiet: a late word" in json.loads(done.stdout)["notes"]
    with (
        serving(here, "serve", "run.db") as server,
        server.client(role="spectator", token=server.organiser_pass) as organiser,
    ):
        assert "quiet: a late word" in organiser.next("notices")["notices"][:2]
