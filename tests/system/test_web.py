"""The commands that serve the page, without a browser."""

import http.client
import json
import os
import pty
import re
import signal
from subprocess import DEVNULL, PIPE
from urllib.parse import urlsplit

import pytest
from forking import start_plycourt
from made_up_runs import make_run
from serving import client, serving
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

SHORT_RUN = ["tournament", "random", "random,name=other", "--openings", 1, "--concurrency", 1]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    saved = make_run(tmp_path_factory.mktemp("saved") / "run.db", ["a", "b"])
    before = saved.read_bytes()
    with serving(saved.parent, "serve", saved) as running:
        yield running
    assert saved.read_bytes() == before


def get(url, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(url).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.headers


def test_the_page_comes_under_a_strict_policy(server):
    status, headers = get(server.url, "/?from=mail")
    assert (status, headers["Content-Type"]) == (200, "text/html; charset=utf-8")
    assert headers["Content-Security-Policy"].startswith("default-src 'none'; script-src 'self';")
    assert "unsafe" not in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "path", ["/run.db", "/../pages.py", "/%2e%2e/pages.py", "/js/../index.html", "/js", "//"]
)
def test_only_its_own_files_are_served(server, path):
    assert get(server.url, path)[0] == 404


def test_other_sites_are_turned_away(server):
    assert get(server.url, "/", Host="other.example")[0] == 403
    address = server.address.replace("http", "ws")
    with (
        pytest.raises(InvalidStatus, match="403"),
        connect(address, origin="http://other.example", subprotocols=["plycourt.v1"], proxy=None),
    ):
        pass


def test_nobody_plays_in_a_saved_run(server):
    with server.client() as guest:
        assert "only invited players" in guest.welcome["message"]


def test_a_list_is_bounded(server):
    with server.client(role="spectator") as spectator:
        spectator.send("list_games", most=101)
        assert "<= 100" in spectator.next("error")["message"]


@pytest.mark.parametrize(
    ("args", "why"),
    [(["none.db"], "none.db is not there"), (["none.db", "--depth", 3], "only shows saved games")],
)
def test_serve_refuses_bad_input(plycourt, tmp_path, args, why):
    assert why in plycourt("serve", *args, "--port", 0, status=2).stderr
    assert list(tmp_path.iterdir()) == []


def test_a_script_is_not_kept_waiting(plycourt):
    done = plycourt(*SHORT_RUN, "--web", "--json")
    assert len(json.loads(done.stdout)["games"]) == 2
    assert "In a browser: http://127.0.0.1:" in done.stderr


def test_in_a_terminal_the_page_outlasts_the_games(tmp_path):
    ours, theirs = pty.openpty()
    args, streams = (*SHORT_RUN, "--web", "--out", "run.db"), (DEVNULL, PIPE, theirs)
    with start_plycourt(args, tmp_path, streams, text=True) as process:
        os.close(theirs)
        try:
            shown = ""
            while not re.search(r"(?s)stays up.*organiser: \S+token=\w+\s", shown):
                shown += os.read(ours, 4096).decode(errors="replace")
            first, again = re.findall(r"organiser: (\S+)/#token=(\w+)", shown)
            assert first == again
            with client(first[0], role="spectator", token=first[1]) as spectator:
                assert spectator.welcome["organiser"]
                live = spectator.next("live")
            assert (live["played"], live["finished"]) == (2, True)
            assert [path.name for path in tmp_path.iterdir()] == ["run.db"]
        finally:
            process.send_signal(signal.SIGINT)
        assert "Standings" in process.stdout.read()
    os.close(ours)
    assert process.returncode == 0


def test_the_organiser_is_warned_of_a_person_with_a_bots_limit(tmp_path):
    with (
        serving(
            tmp_path, "tournament", "remote:ann", "remote:bob", "--move-time", "100ms", "--web"
        ) as run,
        run.client(token=run.seat("ann"), person=True),
    ):
        assert (
            run.said(r"ann: a person .* with 100ms a move; .* as in (\S+)\n")
            == "remote:ann,move-time=60s"
        )
