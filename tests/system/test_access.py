"""Tokens on loopback: the server's own account gets in by its private file, and no other does."""

import json
import os
import re
import signal
import stat
import sys
from contextlib import ExitStack, contextmanager
from subprocess import DEVNULL, PIPE

import psutil
import pytest
from accounts import ANOTHER, ORDINARY, open_account
from background import commands_in
from leagues import new_league
from made_up_runs import make_run
from proxies import proxy_to
from serving import serving
from support import PLYCOURT

from plycourt_agents.remote.connection import Disconnected, Refused
from plycourt_agents.remote.invitation import read_invitation
from plycourt_agents.remote.rejoining import ReconnectingClient
from plycourt_protocol.wire.messages.playing import Hello
from plycourt_server.hosting.own_servers import own_token

PRINTS_WHAT_IT_IS_TOLD = """
import sys
import msgpack
from websockets.sync.server import serve

def listen(client):
    for message in client:
        print(msgpack.unpackb(message)["token"], flush=True)
        client.close()

with serve(listen, sys.argv[1], int(sys.argv[2]), subprotocols=["plycourt.v1"]) as server:
    print("listening", flush=True)
    server.serve_forever()
"""


@pytest.fixture(autouse=True)
def state(tmp_path, monkeypatch):
    """Where this test's servers keep their private files, apart from those of other tests."""
    monkeypatch.delenv("PLYCOURT_TOKEN", raising=False)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return tmp_path / "state"


def private_files(folder):
    return list(folder.rglob("servers/*/*.json"))


def port_of(server):
    return int(server.address.rpartition(":")[2])


def line_to(address, role="spectator", patience=0):
    """As `connect` and `watch` make it."""
    return ReconnectingClient(
        read_invitation(address), Hello(role=role), patience, print, own_token
    )


@contextmanager
def another_accounts_program(host, port):
    """Yields its process, whose output has the token of each hello that it gets."""
    with open_account(ANOTHER) as other:
        command = [sys.executable, "-c", PRINTS_WHAT_IT_IS_TOLD, host, port]
        with other.start(*command, stdout=PIPE, stderr=DEVNULL, process_group=0) as program:
            try:
                assert program.stdout.readline() == "listening\n"
                yield program
            finally:
                signal_group(program, signal.SIGKILL)


def signal_group(process, number):
    """Another account's command runs under bubblewrap, which passes no signal on."""
    os.killpg(process.pid, number)


def test_only_the_servers_own_account_gets_in_without_a_token():
    with open_account(ORDINARY) as owner, open_account(ANOTHER) as other:
        owner.folder.chmod(0o755)
        command = [*PLYCOURT, "serve", "--port", 0]
        with owner.start(*command, stderr=PIPE, process_group=0) as server:
            try:
                said = ""
                while said.count("from another account") < 2:
                    line = server.stderr.readline()
                    assert line, said
                    said += line
                address, token = re.search(r"browser: http://(\S+)/#token=(\w+)", said).groups()
                (file,) = private_files(owner.folder)
                assert stat.S_IMODE(file.stat().st_mode) == 0o600
                assert "Permission denied" in other.run("cat", file).stderr

                game = ["connect", address, "random", "--game", "tictactoe", "--against", "random"]
                assert "against random" in owner.plycourt(*game)
                for args in (game, ["watch", address]):
                    refused = other.run(*PLYCOURT, *args)
                    assert (refused.returncode, refused.stdout) == (1, "")
                    assert "a token is needed" in refused.stderr
                invited = other.run("env", f"PLYCOURT_TOKEN={token}", *PLYCOURT, *game)
                assert "against random" in invited.stdout
            finally:
                signal_group(server, signal.SIGINT)
            server.stderr.read()
        assert private_files(owner.folder) == []


@pytest.mark.parametrize("command", ["tournament --web", "serve FILE", "league"])
def test_every_kind_of_server_needs_a_token_and_prints_its_links_again(plycourt, tmp_path, command):
    if command == "league":
        opened = new_league(tmp_path, "--no-sandbox")
    elif command == "serve FILE":
        opened = serving(tmp_path, "serve", make_run(tmp_path / "run.db", ["a", "b"]))
    else:
        opened = serving(tmp_path, "tournament", "remote:ann", "random", "--web")
    with opened as server:
        for token in (None, "", "0" * 32):
            with server.client(role="spectator", token=token) as stranger:
                assert stranger.welcome["type"] == "error"
        with server.client(role="spectator") as spectator:
            assert (spectator.welcome["organiser"], spectator.welcome["token"]) == (False, None)
        with line_to(f"localhost:{port_of(server)}") as own:
            assert not own.welcome.organiser

        heading, *links = plycourt("links").stdout.splitlines()
        assert f"{tmp_path}" in heading
        assert links[:3] == [
            f"In a browser: {server.url}",
            f"As the organiser: {server.address}/#token={server.organiser_pass}",
            f"To watch: plycourt watch ws://127.0.0.1:{port_of(server)}",  # `ps` shows no token
        ]
        assert server.said(f"({re.escape(links[-1])})")
    assert "running no server" in plycourt("links", status=1).stderr


@pytest.mark.parametrize(("host", "typed"), [("::1", "[::1]"), ("localhost", "127.0.0.1")])
def test_the_server_is_known_by_its_socket_and_not_by_its_name(tmp_path, host, typed):
    with (
        serving(tmp_path, "serve", "--host", host) as server,
        line_to(f"{typed}:{port_of(server)}", role="player") as own,
    ):
        assert own.name == "guest"


def test_a_proxy_opens_nothing(tmp_path):
    with (
        serving(tmp_path, "serve") as server,
        proxy_to(server.url) as proxy,
        pytest.raises(Refused, match="a token is needed"),
        line_to(proxy.address),
    ):
        pass


def test_no_token_goes_to_the_same_port_at_another_address(plycourt, tmp_path):
    with (
        serving(tmp_path, "serve") as server,
        another_accounts_program("127.0.0.2", port_of(server)) as program,
    ):
        direct = {"no_proxy": "*"}
        plycourt("watch", f"127.0.0.2:{port_of(server)}", status=1, env=direct)
        assert program.stdout.readline() == "None\n"


def test_no_token_goes_to_whoever_takes_a_killed_servers_port(plycourt, tmp_path, state):
    with serving(tmp_path, "serve") as server, ExitStack() as stack:
        address = f"127.0.0.1:{port_of(server)}"
        joined = stack.enter_context(line_to(address, role="player"))
        server.process.kill()
        server.process.wait()
        program = stack.enter_context(another_accounts_program("127.0.0.1", port_of(server)))

        # In the end the system gives the killed server's process id to another process.
        (file,) = private_files(state)
        (taker,) = psutil.Process(program.pid).children()
        file.write_text(json.dumps(json.loads(file.read_text()) | {"pid": taker.pid}))

        with pytest.raises(Disconnected, match="no longer this account's server"):
            joined.receive()
        plycourt("connect", address, status=1)
        assert program.stdout.readline() == "None\n"
        assert "running no server" in plycourt("links", status=1).stderr

    with serving(tmp_path, "serve") as later:
        assert later.url
        assert file not in private_files(state)


def test_watch_goes_on_when_its_own_server_is_killed_and_started_again(tmp_path):
    with commands_in(tmp_path) as start, serving(tmp_path, "serve") as first:
        watch = start("watch", f"127.0.0.1:{port_of(first)}")
        watch.expect("0 games")
        first.process.kill()
        first.process.wait()
        with serving(tmp_path, "serve", port=port_of(first)):
            watch.expect("rejoined")


def test_a_server_that_cannot_write_its_private_file_says_so_and_goes_on(tmp_path, state):
    state.write_text("a file, where a folder should be")
    with serving(tmp_path, "serve") as server, server.client(role="spectator") as spectator:
        assert spectator.welcome["type"] == "welcome"
        assert server.said(r"cannot write in \S+: (Not a directory)")
