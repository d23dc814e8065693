"""The rules again, on a dict of squares and with no bitboards, to check the real ones against."""

from random import Random

DIRECTIONS = [(c, r) for c in (-1, 0, 1) for r in (-1, 0, 1) if c or r]
KNIGHT_JUMPS = [(c, r) for c in (-2, -1, 1, 2) for r in (-2, -1, 1, 2) if abs(c) != abs(r)]


class NaiveGame:
    """One game in progress. Moves are their names."""

    def __init__(self, cols, rows):
        self.cols, self.rows = cols, rows
        self.board = {(col, row): "." for col in range(cols) for row in range(rows)}
        self.mover, self.other = "X", "O"

    def squares(self, mark):
        return [square for square, found in self.board.items() if found == mark]

    def grid(self):
        rows = reversed(range(self.rows))
        return ["".join(self.board[col, row] for col in range(self.cols)) for row in rows]

    def play(self, name):
        self.board[self.moves()[name]] = self.mover
        self.mover, self.other = self.other, self.mover

    def named(self, squares):
        return {f"{'abcdefghijkl'[col]}{row + 1}": (col, row) for col, row in squares}


class NaiveTicTacToe(NaiveGame):
    def __init__(self, cols=3, rows=3, connect=3):
        super().__init__(cols, rows)
        self.connect = connect

    def line(self):
        runs = (
            [(col + n * c, row + n * r) for n in range(self.connect)]
            for col, row in self.squares(self.other)
            for c, r in DIRECTIONS
        )
        return {s for run in runs if all(self.board.get(s) == self.other for s in run) for s in run}

    def winner(self):
        return self.other if self.line() else None

    def moves(self):
        return {} if self.winner() else self.named(self.squares("."))


class NaiveConnectFour(NaiveTicTacToe):
    def moves(self):
        free = super().moves().values()
        return {str(c + 1): (c, r) for c, r in free if self.board.get((c, r - 1)) != "."}


class NaiveIsolation(NaiveGame):
    def __init__(self, cols, rows, knight, trail):
        super().__init__(cols, rows)
        self.knight, self.trail = knight, trail

    def routes(self, starts):
        """Each square in reach of one of `starts`, with the squares passed on the way."""
        found = {}
        for col, row in starts:
            for c, r in KNIGHT_JUMPS if self.knight else DIRECTIONS:
                way = []
                for n in range(1, 2 if self.knight else max(self.cols, self.rows)):
                    square = col + n * c, row + n * r
                    if self.board.get(square) != ".":
                        break
                    found[square] = list(way)
                    way.append(square)
        return found

    def moves(self):
        piece = self.squares(self.mover)
        return self.named(self.routes(piece) if piece else self.squares("."))

    def play(self, name):
        left = self.squares(self.mover)
        if left and self.trail:
            left += self.routes(left)[self.moves()[name]]
        super().play(name)
        self.board.update(dict.fromkeys(left, "#"))

    def line(self):
        return set()

    def winner(self):
        return None if self.moves() else self.other


def naive(game):
    if game.name == "isolation":
        return NaiveIsolation(game.cols, game.rows, game.knight, game.trail)
    if game.name == "connect4":
        return NaiveConnectFour(game.cols, game.rows, game.connect)
    return {"tictactoe": NaiveTicTacToe}[game.name]()


def random_games(game, count, seed=0):
    """Every position of `count` random games, as (state, the naive game at that point)."""
    chance = Random(seed)
    for _ in range(count):
        state, twin = game.initial(), naive(game)
        yield state, twin
        while moves := sorted(twin.moves()):
            name = chance.choice(moves)
            state = game.result(state, game.parse_move(name))
            twin.play(name)
            yield state, twin


def unfinished_positions(game, count, seed=0):
    return [state for state, _ in random_games(game, count, seed) if not game.is_over(state)]
