"""No token, and no lack of one, can use up the connections that students and the organiser need."""

import socket
from contextlib import ExitStack

import pytest
from leagues import STUDENTS, links_in, new_league, token_of
from serving import serving

from plycourt_server.network.occupancy import SPARE_CONNECTIONS

ADA, BJORN, _ = STUDENTS
CAPACITY = 80


def hold_all(stack, server, **hello):
    """Connect until refused. Returns the clients that got in, and the refusal."""
    held = []
    while True:
        client = stack.enter_context(server.client(**hello))
        if client.welcome["type"] == "error":
            return held, client.welcome
        held.append(client)


def assert_others_have_room(plycourt, server, link):
    assert "passed" in plycourt("submit", link, "sound.py").stdout
    with server.client(role="spectator", token=server.organiser_pass) as organiser:
        assert organiser.welcome["organiser"]


@pytest.fixture
def league(tmp_path):
    with new_league(tmp_path, "--no-sandbox", "--max-connections", CAPACITY) as server:
        yield server


def test_a_student_with_every_token_that_they_can_get_keeps_nobody_out(plycourt, tmp_path, league):
    links = links_in(tmp_path)
    with ExitStack() as stack:
        own, refusal = hold_all(stack, league, role="spectator", token=token_of(links[ADA]))
        assert (len(own), refusal["try_later"]) == (16, True)
        said = plycourt("submit", links[ADA], "sound.py", status=1).stderr
        assert "limit of 16 connections; close some" in said

        shared = own[0].welcome["spectator_token"]
        watching, refusal = hold_all(stack, league, role="spectator", token=shared)
        assert len(watching) == CAPACITY // 2
        assert "the spectators' link has reached its limit" in refusal["message"]
        assert_others_have_room(plycourt, league, links[BJORN])

        own[0].websocket.close()
        assert "passed" in plycourt("submit", links[ADA], "sound.py").stdout


def test_connections_that_show_no_token_keep_nobody_out(plycourt, tmp_path, league):
    address = ("127.0.0.1", int(league.address.rpartition(":")[2]))
    with league.client(role="spectator") as earlier, ExitStack() as stack:
        for _ in range(CAPACITY + SPARE_CONNECTIONS + 20):
            stack.enter_context(socket.create_connection(address))
        assert_others_have_room(plycourt, league, links_in(tmp_path)[BJORN])
        earlier.send("list_games")
        assert earlier.next("game_list")


def test_guests_and_their_own_tokens_leave_room_for_the_organiser(tmp_path):
    with serving(tmp_path, "serve", "--max-connections", 8) as server, ExitStack() as stack:
        guests, refusal = hold_all(stack, server)
        assert (len(guests), "full" in refusal["message"]) == (6, True)
        watching, _ = hold_all(stack, server, role="spectator", token=guests[0].welcome["token"])
        assert watching == []
        with server.client(role="spectator", token=server.organiser_pass) as organiser:
            assert organiser.welcome["organiser"]
