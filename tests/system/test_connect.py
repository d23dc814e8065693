"""`connect` and `watch` against real referees."""

import json
import re
import shlex
import socket
import ssl
import sys
from contextlib import suppress

import pytest
import trustme
from background import commands_in
from proxies import proxy_to
from rogue import frame, handshake
from support import wait_until

from plycourt.commands import connect, watch
from plycourt.commands.joining_flags import JoiningFlags
from plycourt.workflows.play.connect import GuestOptions
from plycourt_agents.remote.connection import Disconnected, Refused, join
from plycourt_agents.remote.invitation import read_invitation
from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.wire.messages.lobby import Challenge, Waiting
from plycourt_protocol.wire.messages.playing import Hello, Resign
from plycourt_server.network.connection import FRAME_BURST

JSON_BOT = """
import json, os
from websockets.sync.client import connect

with connect(os.environ["PLYCOURT_URL"], subprotocols=["plycourt.v1"], proxy=None) as referee:
    referee.send(json.dumps({"type": "hello", "token": os.environ["PLYCOURT_TOKEN"]}))
    for message in map(json.loads, referee):
        if message["type"] == "start":
            referee.send(json.dumps({"type": "ready"}))
        elif message["type"] == "turn":
            move = message["legal_moves"][0]
            referee.send(json.dumps({"type": "move", "turn": message["id"], "move": move}))
"""

GATED_BOT = """
import time
from pathlib import Path

def choose_move(game, state, limits):
    with open("asked", "a") as asked:
        print(game.ply(state), file=asked)
    while not Path("gate").exists():
        time.sleep(0.01)
    return game.legal_moves(state)[0]
"""


@pytest.fixture
def start(tmp_path):
    with commands_in(tmp_path) as start:
        yield start


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with commands_in(tmp_path_factory.mktemp("serve")) as start:
        server = start("serve", "--port", 0)
        server.url = server.expect(r"plycourt connect (\S+)\n")[1]
        server.token = server.expect(r"In a browser: \S+#token=(\w+)\n")[1]
        yield server


def invitation(server, proxy):
    return f"{proxy.address}/#token={server.token}"


def test_a_remote_program_plays_a_tournament_over_tls_while_a_spectator_watches(start, tmp_path):
    authority, ca = trustme.CA(), tmp_path / "ca.pem"
    authority.cert_pem.write_to_path(ca)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(
        tmp_path / "s.pem"
    )
    (tmp_path / "bot.py").write_text(JSON_BOT)
    flags = ["--game", "tictactoe", "--openings", 2, "--certificate", "s.pem", "--json"]
    run = start("tournament", "remote:alice", "random", *flags)
    url, token = run.expect(r"for alice: plycourt connect '(wss://\S+)/#token=(\w+)'").groups()
    with pytest.raises(Refused, match=r"not trusted.*--ca"):
        watch.run(url)
    with pytest.raises(Refused, match="token is not known"):
        connect.run(f"{url}/#token=wrong", joining=JoiningFlags(ca=ca))
    spectator = start("watch", url.replace("wss", "https"), "--ca", ca)
    spectator.expect("0 of 4 games")
    bot = f"cmd:{shlex.quote(sys.executable)} bot.py"
    played = start("connect", url, bot, "--ca", ca, env={"PLYCOURT_TOKEN": token}).finish()
    results = json.JSONDecoder().raw_decode(re.search(r'(?s)\{\s*".*', run.finish())[0])[0]
    assert [game["reason"] for game in results["games"]] == ["normal"] * 4
    alice = next(row for row in results["standings"] if row["name"] == "alice")
    assert f"4 games: {alice['wins']} won, {alice['draws']} drawn, {alice['losses']} lost" in played
    assert token not in played
    assert re.search(rf"(?s)4 of 4 games.*alice +4 +{alice['wins']} ", spectator.finish())


def test_a_person_plays_a_friends_bot_and_names_stay_text(server, start):
    flags = ["--game", "tictactoe", "--against", "friend", "--side", "o", "--moves", "a1 c3 b1"]
    ann = start("connect", server.url, "--name", "ann\x1b[2J", *flags)
    code = ann.expect(r"--accept (\S+)\n")[1]
    ann.expect(rf"or in a browser: http://127.0.0.1:\d+/#join={code}&token={server.token}\n")
    friend = start("connect", server.url, "alpha-beta,compiled=false,depth=1", "--accept", code)
    ann.type("hint\na1\nb3\n")
    shown = ann.finish()
    for said in ("This game allows no hint", "a1 is taken by X", "Moves: a1 c3 b1 b3 c1"):
        assert said in shown
    assert r"as X against ann\x1b[2J: alpha-beta" in friend.finish()
    assert "\x1b" not in shown + friend.output


def test_two_guests_meet_and_one_whose_bot_breaks_plays_on(server, start, tmp_path, capsys):
    (tmp_path / "bot.py").write_text("def choose_move(game, state, limits):\n    return 1 / 0\n")
    broken = start("connect", server.url, "bot.py", "--game", "isolation", "--games", 2)
    connect.run(server.url, "random", name="sound", guest=GuestOptions(game="isolation", games=2))
    assert "2 games: 2 won, 0 drawn, 0 lost." in capsys.readouterr().out
    assert len(re.findall(r"(?s)broke down.*?ZeroDivisionError", broken.finish())) == 2


def test_a_person_against_the_house_rejoins_and_resigns_by_leaving(server, start):
    with proxy_to(server.url) as proxy:
        cat = start("connect", invitation(server, proxy), "--name", "cat", "--against", "random")
        cat.type("4\n")
        cat.expect(r"(?s)2\. random.*your move")
        proxy.drop()
        cat.expect(r"(?s)rejoined.*your move")
        cat.type("undo\n5\nquit\n")
        shown = cat.finish()
        server.expect(r"cat against random: random \(O\) wins; cat resigned")
    assert shown.count("cat (X) against random (O)") == 1
    assert "You have" not in shown  # a person has half an hour, which is not worth a warning
    assert re.search(r"(?s)Took back 4 and.*The moves so far: 5\d\n", shown)


def test_a_move_that_a_drop_swallowed_is_sent_again_and_not_searched_again(server, start, tmp_path):
    (tmp_path / "gated.py").write_text(GATED_BOT)
    with proxy_to(server.url) as proxy:
        bot = start("connect", invitation(server, proxy), "gated.py", "--against", "random")
        wait_until((tmp_path / "asked").exists)
        proxy.drop()
        bot.expect("rejoined")
        proxy.swallowing = True
        (tmp_path / "gate").touch()
        wait_until(lambda: len(proxy.swallowed) > 20)  # more than answers to pings
        proxy.drop()
        shown = bot.finish()
    assert shown.count("rejoined") == 2
    assert re.search(r"(\) wins|Draw)\.\n$", shown)
    asked = (tmp_path / "asked").read_text().split()
    assert asked == [str(ply) for ply in range(0, 2 * len(asked), 2)]


@pytest.mark.parametrize("code", [1000, 1001, 1012])
def test_a_proxys_close_frame_is_no_goodbye(server, code):
    with (
        proxy_to(server.url) as proxy,
        ReconnectingClient(read_invitation(invitation(server, proxy)), Hello(), 30, print) as line,
    ):
        proxy.drop(b"\x88\x02" + code.to_bytes(2))
        assert line.receive().token == line.welcome.token


def test_a_silent_connection_is_replaced(server, monkeypatch):
    monkeypatch.setattr("plycourt_agents.remote.connection.SILENT_SECONDS", 1.5)
    with proxy_to(server.url) as proxy:

        def mend(_):
            proxy.silent = False

        with ReconnectingClient(
            read_invitation(invitation(server, proxy)), Hello(), 30, mend
        ) as line:
            while line._connection._beat_due == float("inf"):
                with suppress(TimeoutError):
                    line.receive(0.1)
            proxy.silent = True
            assert line.receive().token == line.welcome.token


def test_a_name_is_free_again_once_its_guest_has_said_goodbye(server):
    for _ in range(2):
        with ReconnectingClient(
            read_invitation(f"{server.url}/#token={server.token}"), Hello(name="regular"), 0, print
        ) as line:
            assert line.name == "regular"


def test_tls_ends_with_close_notify(start, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(context)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "s")
    port = int(start("serve", "--port", 0, "--certificate", "s").expect(r"https://\S+:(\d+)")[1])
    page = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n"
    for request, then in (page, b""), (handshake("localhost"), frame(b"junk", 0x81)):
        plain = socket.create_connection(("127.0.0.1", port))
        options = {"server_hostname": "127.0.0.1", "suppress_ragged_eofs": False}
        with context.wrap_socket(plain, **options) as tls:
            tls.sendall(request)
            assert tls.recv(65536).startswith(b"HTTP/1.1")
            tls.sendall(then)
            while tls.recv(65536):  # which raises SSLEOFError at an end without it
                pass


def test_a_quick_client_keeps_within_the_referees_rate(server):
    with join(server.url, Hello(token=server.token)) as connection:
        for _ in range(FRAME_BURST + 20):
            connection.send(Resign())
        connection.send(Challenge(against="friend"))
        assert isinstance(connection.receive(), Waiting)


def test_rejoining_is_given_up_in_the_end(server):
    with (
        proxy_to(server.url) as proxy,
        ReconnectingClient(read_invitation(invitation(server, proxy)), Hello(), 0.2, print) as line,
    ):
        proxy.up = False
        with pytest.raises(Disconnected, match="gave up rejoining"):
            line.receive()


@pytest.mark.parametrize(
    ("agent", "flags", "why"),
    [
        (None, {"against": "randon"}, 'did you mean "random"'),
        (None, {"accept": "old"}, "used or withdrawn"),
        (None, {"accept": "old", "game": "isolation"}, "sets the game"),
        (None, {"against": "friend", "games": 2}, "good for one game"),
        (None, {"games": 0}, "--games"),
        (None, {"moves": "48"}, "move 2 of"),
        ("randon", {}, 'unknown agent "randon"'),
        ("alpha-beta+cells", {"game": "isolation"}, "evaluator for connect4"),
        ("random,clock=1s", {}, "the referee keeps the clocks"),
    ],
)
def test_a_wrong_request_is_refused_with_its_reason(server, agent, flags, why):
    with pytest.raises(InputError, match=why):
        connect.run(server.url, agent, guest=GuestOptions(**flags))
