"""A ConnectX submission that leans on everything it is given, so that any slip changes its play."""

from kaggle_environments.envs.connectx.connectx import is_win, play

turns_taken = 0


def choose_move(board, mark, config):
    """Win, block, or else keep to the columns that hand over no win."""
    free = [col for col in range(config.columns) if board[col] == 0]
    for player in (mark, 3 - mark):
        for col in free:
            if is_win(board, col, player, config, has_played=False):
                return [col]
    safe = []
    for col in free:
        after = list(board)
        play(after, col, mark, config)
        if after[col] or not is_win(after, col, 3 - mark, config, has_played=False):
            safe.append(col)
    return safe or free


def act(observation, configuration):
    global turns_taken
    turns_taken += 1
    choices = choose_move(observation.board, observation["mark"], configuration)
    weight = sum(place * mark for place, mark in enumerate(observation.board))
    shape = configuration["rows"] + 2 * configuration.inarow
    return choices[(weight + 3 * observation.step + turns_taken + shape) % len(choices)]
