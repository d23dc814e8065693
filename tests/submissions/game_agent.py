"""An agent in the shape of Udacity's Isolation project."""

from isolation import Board


class SearchTimeout(Exception):
    pass


def custom_score(game: Board, player):
    if game.is_winner(player) or game.is_loser(player):
        return game.utility(player)
    return len(game.get_legal_moves(player)) - len(game.get_legal_moves(game.get_opponent(player)))


class IsolationPlayer:
    def __init__(self, search_depth=3, score_fn=custom_score, timeout=10.0):
        self.search_depth, self.score, self.threshold = search_depth, score_fn, timeout


class AlphaBetaPlayer(IsolationPlayer):
    def get_move(self, game, time_left):
        assert game.active_player is self
        moves = game.get_legal_moves()
        return max(
            moves, key=lambda move: self.value(game.forecast_move(move), 1), default=(-1, -1)
        )

    def value(self, game, depth):
        if not depth or not game.get_legal_moves():
            return self.score(game, self)
        best = max if game.active_player is self else min
        return best(self.value(game.forecast_move(m), depth - 1) for m in game.get_legal_moves())


class MinimaxPlayer(IsolationPlayer):
    def get_move(self, game, time_left):
        return min(game.get_legal_moves())
