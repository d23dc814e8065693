import io

import pytest
from msgspec import structs
from rich.console import Console

from plycourt.commands.watch import Scene, picture
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.messages.playing import Board
from plycourt_protocol.wire.messages.watching import BracketMatch, BracketRound, Live, Standings
from plycourt_protocol.wire.positions import describe

BOARD = Board(
    game_id=1,
    game="connect4",
    first="[red]ann\x1b[2J",
    second="bob",
    position=describe(
        GAME := parse_game("connect4"), GAME.result(GAME.initial(), 3), ["4"], (3, 0)
    ),
    clocks=(30.0, 5.0),
    thinking=9.0,
)


def shown(boards, width=80, height=24, bracket=None):
    live = Live(played=3, total=10, seconds_left=20, finished=False, boards=boards)
    scene = Scene(live, Standings(title="cup\x07", standings=[], crosstable=[], bracket=bracket))
    console = Console(file=io.StringIO(), width=width)
    console.print(picture(scene, width, height))
    return console.file.getvalue()


def test_a_picture_has_the_progress_clocks_and_boards_and_names_stay_text():
    text = shown([BOARD])
    for part in (r"cup\x07", "3 of 10 games, 20 s left", r"X [red]ann\x1b[2J 30s", "O bob 0ms"):
        assert part in text
    assert "1 │ .  .  . (X) .  .  . │" in text


@pytest.mark.parametrize(("width", "height", "boards"), [(80, 24, 2), (120, 24, 4), (80, 10, 0)])
def test_only_the_boards_that_fit_are_drawn(width, height, boards):
    text = shown([BOARD] * 12, width, height)
    assert text.count("(X)") == boards
    assert len(text.splitlines()) <= height


def test_a_game_that_only_the_referee_knows_is_shown_plainly():
    position = structs.replace(BOARD.position, board=["XO\x1b"])
    text = shown([structs.replace(BOARD, game="chess", position=position)])
    assert "X  O  \\ (x) 1  b" in text
    assert "\x1b" not in text


@pytest.mark.parametrize(("height", "has_bracket", "boards"), [(24, 1, 1), (9, 1, 0), (6, 0, 0)])
def test_a_bracket_is_drawn_if_it_fits_and_the_boards_take_what_is_left(
    height, has_bracket, boards
):
    final = BracketMatch(
        names=("[red]cat\x1b", "dan"), seeds=(1, 2), points=(1.5, 0.5), winner=None, decided_by=None
    )
    text = shown([BOARD], height=height, bracket=[BracketRound(name="Final", matches=[final])])
    assert (text.count(r"[red]cat\x1b"), text.count("(X)")) == (has_bracket, boards)
    assert len(text.splitlines()) <= height
