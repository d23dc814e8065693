"""The games that fill a board, against the naive rules on seeded random games."""

import pytest
from naive_games import random_games

from plycourt_protocol.games import parse_game
from plycourt_protocol.games.boards import moves_to, read_board
from plycourt_protocol.games.drawing import draw
from plycourt_protocol.games.interface import MARKS, NOBODY, IllegalMove, opposite
from plycourt_protocol.games.notation import format_moves, legal_move, play_moves, read_moves

VARIANTS = [
    "connect4,cols=4,rows=4",
    "connect4,cols=2,rows=2,connect=2",
    "connect4,cols=5,rows=2,connect=3",
    "connect4,cols=9,connect=5",
    "connect4,cols=12,rows=12",
    "isolation,size=2",
    "isolation,trail=true",
    "isolation,piece=knight",
    "isolation,size=5",
    "isolation,size=5,trail=true",
    "isolation,cols=2,rows=5,trail=true",
    "isolation,cols=5,rows=3",
    "isolation,cols=11,rows=9,piece=knight",
    "isolation,size=7,piece=knight",
    "isolation,size=12,piece=knight",
]


@pytest.fixture(params=["connect4", "isolation", "tictactoe", *VARIANTS])
def game(request):
    game = parse_game(request.param)
    assert game.spec == request.param
    return game


def sample(game):
    return random_games(game, max(2, 300 // game.bits))


def test_the_rules_match_the_naive_ones(game):
    for state, twin in sample(game):
        legal, expected = game.legal_moves(state), twin.moves()
        assert {game.move_name(move): game.square(state, move) for move in legal} == expected
        assert len(legal) == len(expected)
        assert game.is_over(state) == (not expected)
        assert game.winner(state) == MARKS.index(twin.winner() or MARKS[NOBODY])
        assert MARKS[game.to_move(state)] == twin.mover == "XO"[game.ply(state) % 2]
        assert game.grid(state) == twin.grid()
        assert {square: MARKS[game.cell(state, *square)] for square in twin.board} == twin.board
        assert set(game.winning_line(state)) == twin.line()


def test_can_win_now_and_pass_turn(game):
    for state, _ in sample(game):
        after = [game.result(state, move) for move in game.legal_moves(state)]
        assert game.can_win_now(state) == any(game.winner(s) == game.to_move(state) for s in after)
        passed = game.pass_turn(state)
        assert game.grid(passed) == game.grid(state)
        assert game.to_move(passed) == opposite(game.to_move(state))


def test_every_move_is_legal_or_refused_with_a_reason(game):
    for state, twin in random_games(game, 1):
        legal = twin.moves()
        for move in game.all_moves:
            name = game.move_name(move)
            if name in legal:
                assert legal_move(game, state, name.upper()) == move
            else:
                with pytest.raises(IllegalMove, match=name if legal else "the game is over"):
                    legal_move(game, state, name)


def test_only_symmetric_positions_share_a_canonical_key(game):
    def images(grid):
        found = {tuple(grid), tuple(row[::-1] for row in grid)}
        for _ in range(0 if game.name == "connect4" else 3):
            found |= {tuple(map("".join, zip(*image[::-1], strict=True))) for image in found}
        return frozenset(found)

    start = game.initial()
    first = [game.result(start, move) for move in game.legal_moves(start)]
    states = [game.result(s, move) for s in first[:12] for move in game.legal_moves(s)[:12]]
    pairs = {(game.canonical(state), images(game.grid(state))) for state in states}
    assert len(pairs) == len({key for key, _ in pairs}) == len({boards for _, boards in pairs})
    assert len(pairs) < len(states)


def test_a_drawn_board_reads_back_and_its_moves_are_found(game):
    for state, twin in random_games(game, max(1, 100 // game.bits)):
        if game.bits > 90 and game.ply(state) > 30:
            break  # a knight's long tour may be too hard to retrace
        picture = draw(game, state, last=(0, 0), show_legal=True, colour=True)
        read = read_board(game, f"{twin.mover} to move\n{picture}")
        typed = format_moves(game, [game.move_name(move) for move in moves_to(game, read)])
        reached = play_moves(game, read_moves(game, typed))
        for other in (read, reached):
            assert game.grid(other) == game.grid(state)
            assert game.legal_moves(other) == game.legal_moves(state)
            assert game.winner(other) == game.winner(state)
