"""No agent's notes crowd out the host's notices, or another agent's."""

import json
import sys

import pytest
from serving import serving
from user_files import write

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
