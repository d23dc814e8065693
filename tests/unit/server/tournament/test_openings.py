import pytest

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_protocol.games.notation import play_moves, read_moves
from plycourt_server.tournament.openings import choose_openings, is_decided


def position(game, moves):
    return play_moves(game, read_moves(game, moves))


@pytest.mark.parametrize(
    ("spec", "count", "plies"),
    [
        ("connect4", 4, 4),
        ("connect4", 600, 5),
        ("tictactoe", 12, 2),
        ("isolation", 4, 2),
        ("isolation,size=12", 5, 4),
    ],
)
def test_openings_are_distinct_up_to_symmetry_and_undecided(spec, count, plies):
    game = parse_game(spec)
    openings = choose_openings(game, count, seed=3)
    states = [position(game, " ".join(opening)) for opening in openings]
    assert {len(opening) for opening in openings} == {plies}
    assert len({game.canonical(state) for state in states}) == count
    assert not any(is_decided(game, state) for state in states)


def test_the_seed_decides_them():
    game = parse_game("connect4")
    assert choose_openings(game, 4, 1) == choose_openings(game, 4, 1) != choose_openings(game, 4, 2)
    assert choose_openings(game, 0, 1) == ((),)


@pytest.mark.parametrize(
    ("moves", "decided"),
    [("112233", True), ("44556", True), ("4455", True), ("11223", False), ("4444", False)],
)
def test_a_win_in_one_a_loss_in_two_and_a_win_in_three_decide(moves, decided):
    game = parse_game("connect4")
    assert is_decided(game, position(game, moves)) == decided


def test_too_many_are_refused_with_a_number_that_works():
    game = parse_game("tictactoe")
    with pytest.raises(InputError, match=r"ask for --openings \d+") as refusal:
        choose_openings(game, 500, 1)
    most = int(str(refusal.value).split("--openings ")[-1].split(",")[0])
    assert len(choose_openings(game, most, 2)) == most
    with pytest.raises(InputError):
        choose_openings(game, most + 1, 2)
