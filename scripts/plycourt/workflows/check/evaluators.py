"""The checks of an evaluator's values, on the positions of some random games."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from statistics import StatisticsError, correlation

from plycourt.workflows.check.findings import Finding
from plycourt.workflows.check.positions import sample_lines
from plycourt_agents.evaluators import EVALUATORS
from plycourt_agents.search.bookkeeping import Evaluate
from plycourt_protocol.errors import InputError
from plycourt_protocol.games.interface import Game, O, State, X
from plycourt_protocol.games.notation import format_moves, play_moves

CLEAR_AGREEMENT = 0.25  # a rank correlation that chance does not reach over these samples


def check_evaluator(evaluate: Evaluate, game: Game) -> Iterator[Finding]:
    lines = list(sample_lines(game))
    states = [play_moves(game, line) for line in lines]
    try:
        values = [evaluate(game, state) for state in states]
        again = [evaluate(game, state) for state in states]
        mirrored = [evaluate(game, _mirror_image(game, line)) for line in lines]
    except InputError as error:
        yield Finding("FAIL", "evaluate returns numbers", str(error))
        return
    yield Finding("ok", "evaluate returns numbers", f"in {len(values):,} positions")
    yield _sign(game, states, values)

    title = "evaluate gives mirror images one value"
    if values != again:
        yield Finding("warn", title, "not tested, as it gives one position different values")
        return
    for line, value, image in zip(lines, values, mirrored, strict=True):
        if not math.isclose(value, image, rel_tol=1e-6, abs_tol=1e-9):
            moves = format_moves(game, [game.move_name(move) for move in line])
            detail = f'"{moves}" scores {value:g}, but {image:g} with left and right swapped'
            bug = "a loop stops a column short, a diagonal is missing, or a table is lopsided"
            yield Finding("FAIL", title, f"{detail}. Likely bug: {bug}")
            return
    yield Finding("ok", title)


def _sign(game: Game, states: list[State], values: list[float]) -> Finding:
    title = "evaluate scores for the player to move"
    as_x, as_o = (_agreement(game, states, values, player) for player in (X, O))
    if max(as_x, as_o) < -CLEAR_AGREEMENT:
        bug = "the sign is reversed; higher must be better for the player to move"
    elif min(as_x, as_o) < -CLEAR_AGREEMENT < CLEAR_AGREEMENT < max(as_x, as_o):
        bug = f"it always scores for {'X' if as_x > 0 else 'O'}; use game.to_move(state)"
    elif min(as_x, as_o) > CLEAR_AGREEMENT:
        return Finding("ok", title)
    elif len(set(values)) == 1:
        return Finding("warn", title, f"it gives every position the value {values[0]:g}")
    else:
        return Finding("warn", title, "cannot tell, as it is unlike every built-in evaluator")
    detail = f"it ranks positions against the built-in evaluators. Likely bug: {bug}"
    return Finding("FAIL", title, detail)


def _agreement(game: Game, states: list[State], values: list[float], player: int) -> float:
    """The strongest rank correlation with a built-in evaluator, where `player` is to move."""
    places = [place for place, state in enumerate(states) if game.to_move(state) == player]
    ranks = _ranks([values[place] for place in places])
    strongest = 0.0
    for built_in in (*EVALUATORS[game.name].values(), _threatens):
        # Less the opponent's view, or a count that merely shrinks as games go on would agree.
        views = ((states[place], game.pass_turn(states[place])) for place in places)
        edges = [built_in(game, mine) - built_in(game, theirs) for mine, theirs in views]
        try:
            strongest = max(strongest, correlation(ranks, _ranks(edges)), key=abs)
        except StatisticsError:  # one of the two is constant
            continue
    return strongest


def _threatens(game: Game, state: State) -> int:
    return int(game.can_win_now(state))


def _ranks(values: Sequence[float]) -> list[int]:
    ordered = sorted(values)
    return [bisect_left(ordered, value) + bisect_right(ordered, value) for value in values]


def _mirror_image(game: Game, moves: list[int]) -> State:
    state = image = game.initial()
    for move in moves:
        col, row = game.square(state, move)
        twins = {game.square(image, twin): twin for twin in game.legal_moves(image)}
        state, image = game.result(state, move), game.result(image, twins[game.cols - 1 - col, row])
    return image
