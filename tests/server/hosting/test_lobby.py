"""A standing server, as its guests use it."""

import pytest
from serving import serving


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("serve"), "serve", "--house-games", 1) as running:
        yield running


@pytest.mark.parametrize(
    ("challenge", "why"),
    [
        ({"against": "cmd:touch made"}, "opponent"),
        ({"against": "made.py"}, "opponent"),
        ({"against": "alpha-beta+made.py"}, "opponent"),
        ({"against": "random,name=other"}, "opponent"),
        ({"against": "\ud800"}, "opponent"),
        ({"game": "chess"}, "game"),
        ({"game": "connect4,cols=99"}, "from 2 to 12"),
        ({"moves": "1212121"}, "already over"),
        ({"limits": {"watchdog": "24h"}}, "limit"),
        ({"against": "random", "limits": {"move-time": "1h"}}, "at most"),
    ],
)
def test_a_challenge_beyond_the_menu_is_refused(server, challenge, why):
    (server.log.parent / "made.py").write_text("def choose_move(game, state, limits): ...")
    with server.client() as guest:
        guest.send("challenge", **challenge)
        refusal = guest.next("error", "start", "waiting")
    assert why in refusal["message"]
    assert not refusal["fatal"]


def test_the_house_plays_a_bounded_number_of_games(server):
    with server.client(person=True) as first, server.client(person=True) as second:
        first.send("challenge", against="random", side="O")
        assert first.get_ready()["side"] == "O"
        second.send("challenge", against="random")
        assert "its limit of 1 game" in second.next("error")["message"]
        first.next("turn")
        first.send("challenge", against="random")
        assert "finish or resign" in first.next("error")["message"]
        first.send("resign")
        assert first.next("end")["reason"] == "resignation"
        second.send("challenge", against="random")
        assert second.get_ready()["allows"] == ["hint", "undo"]
        second.next("turn")
        second.send("resign")
        second.next("end")


def test_strangers_meet_on_the_same_terms(server):
    with server.client(name="a") as a, server.client(name="b") as b, server.client(name="c") as c:
        a.send("challenge", game="tictactoe", side="O")
        assert a.next("waiting")["code"] is None
        b.send("challenge", game="isolation")
        b.next("waiting")
        c.send("challenge", game="TicTacToe")
        starts = [a.get_ready(), c.get_ready()]
        assert [(s["side"], s["opponent"]) for s in starts] == [("O", "c"), ("X", "a")]
        c.play("z9")
        assert a.next("end")["reason"] == "illegal_move"


def test_an_invitation_is_not_for_its_host_and_can_be_withdrawn(server):
    with server.client() as host, server.client() as friend:
        host.send("challenge", against="friend")
        code = host.next("waiting")["code"]
        host.send("accept", code=code)
        assert "your own" in host.next("error")["message"]
        host.send("resign")
        host.send("accept", code=code)
        assert "withdrawn" in host.next("error")["message"]
        friend.send("accept", code=code)
        assert "withdrawn" in friend.next("error")["message"]


@pytest.mark.parametrize(
    ("wanted", "given"),
    [("random", "random 2"), ("adviser", "adviser 2"), (" \x1b[31m ", r"\x1b[31m")],
)
def test_a_guest_cannot_pass_for_the_house_or_write_to_the_terminal(server, wanted, given):
    with server.client(name=wanted) as guest:
        assert guest.welcome["name"] == given
