"""Isolation on a 3x3 board, played perfectly.

Each player first places a piece on any free square, and then moves it like a chess queen. A square
that was ever stood on can be neither landed on nor crossed. The player who cannot move loses.

You are Player 1. Before each of your moves the program suggests the best one, and then it makes the
best move for Player 2. It needs Python 3.11 or later, and only the standard library.
"""

import sys
from functools import cache
from math import inf
from typing import NamedTuple

# --------------------------------------------------------------------------------------------------
# 1. The rules.
# --------------------------------------------------------------------------------------------------

X, O = "X", "O"
PLAYERS = {X: "Player 1 (X)", O: "Player 2 (O)"}

COLUMNS, ROWS = "abc", "123"
SQUARES = [column + row for row in ROWS for column in COLUMNS]
DIRECTIONS = [(right, up) for right in (-1, 0, 1) for up in (-1, 0, 1) if right or up]


class State(NamedTuple):
    """A position: where the two pieces are, and which squares are used up."""

    x: str = ""  # the square that X's piece is on; empty until it is placed
    o: str = ""
    used: frozenset[str] = frozenset()  # every square that a piece is on, or has been on


def to_move(state: State) -> str:
    """The player whose turn it is. X moves first, and every move uses up one square."""
    return O if len(state.used) % 2 else X


@cache
def actions(state: State) -> tuple[str, ...]:
    """The squares that the player to move may go to."""
    start = state.x if to_move(state) == X else state.o
    if not start:
        return tuple(square for square in SQUARES if square not in state.used)
    moves = []
    for right, up in DIRECTIONS:
        column, row = COLUMNS.index(start[0]) + right, ROWS.index(start[1]) + up
        while 0 <= column < 3 and 0 <= row < 3 and COLUMNS[column] + ROWS[row] not in state.used:
            moves.append(COLUMNS[column] + ROWS[row])
            column, row = column + right, row + up
    return tuple(sorted(moves, key=SQUARES.index))


def result(state: State, move: str) -> State:
    """The position after a move. The old position does not change."""
    if move not in actions(state):
        legal = " ".join(actions(state)) or "none, as the game is over"
        raise ValueError(f"move {move!r} is illegal; the legal moves are {legal}")
    used = state.used | {move}
    return State(move, state.o, used) if to_move(state) == X else State(state.x, move, used)


def is_terminal(state: State) -> bool:
    """Whether the game is over, which it is when the player to move has no move."""
    return not actions(state)


def utility(state: State, player: str) -> int:
    """The value of a finished game, which the player to move has lost.

    A shorter game counts for more, so the winner hurries and the loser holds out.
    """
    size = 10 - len(state.used)
    return -size if to_move(state) == player else size


# --------------------------------------------------------------------------------------------------
# 2. ALPHA-BETA-SEARCH, from Russell & Norvig's Artificial Intelligence: A Modern Approach, 4th ed.
#
# A game has at most nine moves, so every line is followed to its end and nothing is estimated.
# Alpha is the most that MAX is already sure of, and beta the least that MIN is. A position whose
# value falls outside them will never be reached, so its remaining moves are cut off.
# --------------------------------------------------------------------------------------------------


def alpha_beta_search(state: State) -> tuple[float, str]:
    """The position's value for the player to move, and the first move that achieves it."""
    return max_value(state, to_move(state), -inf, inf)


def max_value(state: State, player: str, alpha: float, beta: float) -> tuple[float, str]:
    """The value for `player` of a position where MAX is to move, and MAX's best move."""
    if is_terminal(state):
        return utility(state, player), ""
    v, move = -inf, ""
    for a in actions(state):
        v2, _ = min_value(result(state, a), player, alpha, beta)
        if v2 > v:
            v, move = v2, a
            alpha = max(alpha, v)
        if v >= beta:
            break
    return v, move


def min_value(state: State, player: str, alpha: float, beta: float) -> tuple[float, str]:
    """The value for `player` of a position where MIN is to move, and MIN's best move."""
    if is_terminal(state):
        return utility(state, player), ""
    v, move = inf, ""
    for a in actions(state):
        v2, _ = max_value(result(state, a), player, alpha, beta)
        if v2 < v:
            v, move = v2, a
            beta = min(beta, v)
        if v <= alpha:
            break
    return v, move


# --------------------------------------------------------------------------------------------------
# 3. Showing a game.
# --------------------------------------------------------------------------------------------------


def after(moves: list[str]) -> State:
    """The position that these moves lead to from the empty board."""
    state = State()
    for move in moves:
        state = result(state, move)
    return state


def show(state: State) -> None:
    """Print the board, with Player 1's legal moves marked if it is their turn."""
    marks = dict.fromkeys(state.used, "#") | {state.x: X, state.o: O}
    if to_move(state) == X:
        marks |= dict.fromkeys(actions(state), "+")
    for row in reversed(ROWS):
        print(row, "|", *(marks.get(column + row, ".") for column in COLUMNS), "|")
    print("   ", *COLUMNS)


def outlook(state: State, value: float) -> str:
    """A value in words. "wins in 9" counts both players' moves."""
    moves_left = 10 - abs(value) - len(state.used)
    return f"{'wins' if value > 0 else 'loses'} in {moves_left:.0f}"


def make(move: str, moves: list[str]) -> None:
    """Add a move to `moves`, and show it."""
    print(f"\n{len(moves) + 1}. {PLAYERS[to_move(after(moves))]} plays {move}")
    moves.append(move)
    show(after(moves))


def verdict(state: State) -> str:
    """The words that announce who has won a finished game."""
    loser = to_move(state)
    return f"{loser} cannot move.\n{PLAYERS[O if loser == X else X]} wins."


def demonstrate() -> None:
    """A whole game in which both players make the best move."""
    moves: list[str] = []
    while not is_terminal(state := after(moves)):
        value, best = alpha_beta_search(state)
        make(best, moves)
        print(f"That {outlook(state, value)}.")
    print(verdict(state))


# --------------------------------------------------------------------------------------------------
# 4. Playing against the computer.
# --------------------------------------------------------------------------------------------------

HELP = """\
Type a square, like b2, or press Enter to play the suggestion. + is a legal move and # is blocked.
You may also type hint, undo, resign, quit or help."""

SHORT_FORMS = {"h": "hint", "u": "undo", "q": "quit", "exit": "quit", "?": "help"}


def play() -> None:
    """Play one game between the person at the keyboard and the computer."""
    moves: list[str] = []
    print(f"{PLAYERS[X]} against {PLAYERS[O]}\n{HELP}\n")
    show(State())
    print(take_turns(moves))
    if moves:
        print("Moves:", *moves)


def take_turns(moves: list[str]) -> str:
    """Play on from `moves`, adding to them. Returns how the game ended."""
    while not is_terminal(state := after(moves)):
        value, best = alpha_beta_search(state)
        if to_move(state) == O:
            make(best, moves)
            continue
        print(f"Suggestion: {best} {outlook(state, value)}")
        match ask(state, best):
            case "quit":
                return "Stopped."
            case "resign":
                return f"{PLAYERS[O]} wins; {PLAYERS[X]} resigned."
            case "undo" if moves:
                print(f"\nTook back {moves[-2]} and {moves[-1]}.")
                del moves[-2:]
                show(after(moves))
            case "undo":
                print("There is no move of yours to take back.")
            case move if move != "hint":
                make(move, moves)
    return verdict(state)


def ask(state: State, suggestion: str) -> str:
    """A legal move or a command. It asks again until it has one."""
    while True:
        word = read(f"{PLAYERS[X]}, your move [Enter plays {suggestion}]: ") or suggestion
        word = SHORT_FORMS.get(word, word)
        if word in actions(state) or word in ("hint", "undo", "resign", "quit"):
            return word
        if word == "help":
            print(HELP)
        elif word not in SQUARES:
            print(f"{word!a} is not a square. Type help for the commands.")
        else:
            why = "has been used" if word in state.used else "is not a clear queen's move away"
            print(f"{word} {why}. Your moves are {' '.join(actions(state))}.")


def read(prompt: str) -> str:
    """Read what the person types, in lower case. The end of the input counts as "quit"."""
    try:
        line = input(prompt).strip("\ufeff \t\r")  # Windows may begin a file with \ufeff
    except (EOFError, KeyboardInterrupt, NotImplementedError):  # the last is from a notebook
        print()
        return "quit"
    if not sys.stdin.isatty() and "ipykernel" not in sys.modules:
        print(line)  # so that a transcript shows what was typed
    return line.lower()


# --------------------------------------------------------------------------------------------------
# 5. The tests.
#
# Plain minimax cuts nothing off, so it cannot share a mistake in the pruning. The rules, which the
# two searches do share, are held to the known numbers of positions and games.
# --------------------------------------------------------------------------------------------------


@cache
def minimax(state: State) -> int:
    """The value for the player to move."""
    if is_terminal(state):
        return utility(state, to_move(state))
    return max(-minimax(result(state, move)) for move in actions(state))


@cache
def count_games(state: State) -> int:
    """The number of different ways in which the game can go on to its end."""
    return sum(count_games(result(state, move)) for move in actions(state)) or 1


def every_position() -> set[State]:
    """All the positions that legal moves can reach."""
    found, newest = {State()}, {State()}
    while newest:
        newest = {result(state, move) for state in newest for move in actions(state)}
        found |= newest
    return found


def is_played_best(state: State) -> bool:
    """Whether alpha-beta finds minimax's value here, and a move that achieves it."""
    value, move = alpha_beta_search(state)
    return move in actions(state) and value == minimax(state) == -minimax(result(state, move))


def run_tests() -> bool:
    """Print the result of each test, and return whether all have passed."""
    positions = every_position()
    unfinished = [state for state in positions if not is_terminal(state)]
    openings = [outlook(State(), -minimax(after([move]))) for move in ("b2", "a1", "b1")]
    best = sum(map(is_played_best, unfinished))
    tests = [
        (
            "a queen's moves from a1, with b2 taken",
            actions(after(["a1", "b2"])),
            ("b1", "c1", "a2", "a3"),
        ),
        ("positions", len(positions), 8718),
        ("unfinished positions", len(unfinished), 7798),
        ("different games", count_games(State()), 34584),
        ("the centre, a corner, an edge", openings, ["wins in 9", "loses in 8", "loses in 6"]),
        ("positions in which the move and the value are minimax's", best, len(unfinished)),
    ]
    for name, found, expected in tests:
        print(
            f"ok    {name}: {found}"
            if found == expected
            else f"FAIL  {name}: {found}, not {expected}"
        )
    return all(found == expected for _, found, expected in tests)


# --------------------------------------------------------------------------------------------------
# 6. Run it.
# --------------------------------------------------------------------------------------------------

if __name__ == "__main__":
    match sys.argv[1:]:
        case []:
            play()
        case ["--demo"]:
            demonstrate()
        case ["--test"]:
            sys.exit(0 if run_tests() else 1)
        case _:
            sys.exit("Run it alone to play, with --demo to watch a game, or with --test.")
