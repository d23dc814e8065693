"""Python as students write it gives the interpreter's answers when compiled, or raises an error."""

# ruff: noqa: C419

import math

import numpy as np
import pytest
from numpy import dot

from plycourt_agents.native import builtins, compile_function
from plycourt_protocol.games import parse_game

SCORES = {2: 1, 3: 0.5, -1: 7}
NESTED = {"two": {1: 10, 2: 20}, "three": {1: 30, 2: 40}}
PATTERNS = {
    (a, b, c, d): a - b * c + d
    for a in range(3)
    for b in range(3)
    for c in range(3)
    for d in range(3)
}
CORNERS = {(0, 0), (0, 6), (5, 0)}
CENTRE = frozenset({2, 3, 4})
MATRIX = np.arange(6).reshape(2, 3)


def generators(n):
    cells = [n, 1, 2]
    limit: int = 3

    def doubled(x: int) -> int:
        return 2 * x + n

    return (
        sum((x * y for x in cells if x != 1 for y in range(limit)), 0.5),
        any(cells[i] == 2 for i in range(9)),  # it must stop before the index is too large
        all(any(x > y for y in cells) for x in range(n, 4)),
        min(abs(x - n) for x in cells)
        + max(doubled(x) for x in cells)
        + sum(doubled(x) for x in cells),
        sum(w for x in cells if (w := x - 1) > 0) + all([x > 0 for x in cells]),
    )


def keys(n):
    columns = list(reversed(range(20)))
    return (
        sorted(columns, key=lambda col: abs(col - n) // 3, reverse=n > 1),
        max(columns, key=lambda col: (col + n) % 3),
        min((col for col in columns if col < n), default=-5),
    )


def tables(n):
    bonus = {0: 1, 1: 2.5}
    total = SCORES.get(n, 0) + NESTED["two" if n else "three"][1 + n % 2] + bonus.get(n, -1)
    for key, value in SCORES.items():
        total += key * value
    total += sum(SCORES[key] for key in SCORES) + len(SCORES) + PATTERNS[n % 3, 1, 2, 0]
    return total, n in SCORES, (n, 0) in CORNERS, n in CENTRE, n not in {1, 5}


def products(n):
    row, column = np.array([n, 2]), np.array([1.5, n, 3])
    squared = MATRIX @ MATRIX.T
    return (row @ MATRIX).dot(column), np.dot(MATRIX, column)[1], squared[0, 1], dot(row, [1, n])


@pytest.mark.parametrize("function", [generators, keys, tables, products])
def test_ordinary_python_compiles(function):
    compiled = compile_function(function, 0)
    assert [compiled(n) for n in range(6)] == [function(n) for n in range(6)]


def arithmetic(case, a, b):
    if case == 0:
        return a * b + a - b
    if case == 1:
        return a**b
    if case == 2:
        return a << b
    if case == 3:
        return a >> b
    if case == 4:
        return 2**62 - 1 & a << b
    if case == 5:
        return math.floor(a * 1.0 * b)
    return sum(x for x in (a, b))


def test_an_int_is_right_or_raises():
    compiled, numbers = compile_function(arithmetic, 0, 0, 0), [0, 1, -1, 3, -7, 40, 62, 63, 64, 99]
    for case in range(7):
        for a in [*numbers, 2**31, 2**62, -(2**62), 2**63 - 1]:
            for b in numbers + [2**32, 2**62] * (case in (0, 5, 6)):
                try:
                    found = compiled(case, a, b)
                except OverflowError:
                    assert not (0 <= a < 8 and 0 <= b < 8)
                    assert not (case == 4 and 0 <= b < 64)
                else:
                    assert found == arithmetic(case, a, b), (case, a, b)


def cell(game, state, col):
    return game.cell(state, col, 0)


def test_a_square_past_the_board_is_not_one_on_it():
    game = parse_game("connect4,rows=7")
    compiled, state = (
        compile_function(cell, game, game.initial(), 0),
        game.result(game.initial(), 0),
    )
    assert [compiled(game, state, col) for col in (0, 7, 8)] == [1, 0, 0]
    with pytest.raises(IndexError):
        compiled(game, state, -8)


@pytest.mark.parametrize(("compensated", "expected"), [(False, 0.9999999999999999), (True, 1.0)])
def test_floats_are_summed_as_each_python_does(monkeypatch, compensated, expected):
    monkeypatch.setattr(builtins, "COMPENSATED", compensated)
    total = lost = 0
    for _ in range(10):
        total, lost = builtins.add_to_sum(total, lost, 0.1)
    assert builtins.finish_sum(total, lost) == expected
