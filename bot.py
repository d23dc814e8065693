import neighbour
def choose_move(game, state, limits): return neighbour.MOVE