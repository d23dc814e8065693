import pytest

from plycourt_agents.standalone.dialogue import Dialogue, outlook
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.interface import X
from plycourt_protocol.games.notation import read_moves

ISOLATION = parse_game("isolation")


@pytest.fixture
def dialogue(capsys):
    """X stands on a1, with b2 blocked."""
    dialogue = Dialogue(ISOLATION, ["Ann", "Bob"], [X], ["hint", "quit", "help"])
    dialogue.begin(read_moves(ISOLATION, "b2 c1 a1 c2"))
    capsys.readouterr()
    return dialogue


@pytest.mark.parametrize(
    ("line", "meaning"),
    [("a2", 3), (" A2\r\n", 3), ("HINT", "hint"), ("h", "hint"), ("q", "quit"), ("exit", "quit")],
)
def test_moves_and_commands_are_understood_silently(dialogue, capsys, line, meaning):
    assert dialogue.understand(line) == meaning
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize(
    ("line", "reply"),
    [
        ("c3", "c3 is behind the blocked square b2; legal moves are b1 a2 a3."),
        ("b3", "b3 is not a queen's move from a1"),
        ("d4", '"d4" is not a square; the squares are a1 to c3'),
        ("\x1b[2J", r'"\x1b[2J" is not a square'),
        ("undo", "This game allows no undo."),
        ("", "Legal moves: b1 a2 a3"),
        ("?", "quit    stop playing"),
    ],
)
def test_anything_else_is_answered_with_the_reason(dialogue, capsys, line, reply):
    assert dialogue.understand(line) is None
    assert reply in capsys.readouterr().out


def test_enter_plays_a_suggestion_only_in_its_own_position(dialogue):
    dialogue.suggest(3, "wins in 5")
    assert dialogue.prompt() == "Ann (X), your move [Enter plays a2]: "
    assert dialogue.understand("\n") == 3
    dialogue.follow(dialogue.moves[:2])
    assert dialogue.understand("\n") is None


def test_each_change_is_told_once(dialogue, capsys):
    for _ in range(2):
        dialogue.follow(read_moves(ISOLATION, "b2 c1 a1 c2 a3"))
    told = capsys.readouterr().out
    assert told.count("5. Ann (X) plays a3") == told.count("3 │(X) .  . │") == 1
    dialogue.follow(read_moves(ISOLATION, "b2 c1 a1"))
    assert "Took back c2 and a3." in capsys.readouterr().out


@pytest.mark.parametrize(
    ("variables", "coloured"), [("FORCE", True), ("FORCE NO", False), ("", False)]
)
def test_colour_follows_the_environment(dialogue, capsys, monkeypatch, variables, coloured):
    monkeypatch.setenv("TERM", "xterm")
    for word in ("FORCE", "NO"):
        monkeypatch.setenv(f"{word}_COLOR", "1" * (word in variables))
    dialogue.follow([])
    assert ("\x1b[" in capsys.readouterr().out) == coloured


@pytest.mark.parametrize(
    ("found", "words"),
    [
        (("loss", 4, -9, 9), "loses in 4"),
        (("win", None, None, None), "wins"),
        ((None, None, 3, 7), "looks best (+3 at depth 7)"),
        ((None, None, None, None), "looks best"),
    ],
)
def test_an_outlook_claims_only_what_was_found(found, words):
    assert outlook(*found) == words
