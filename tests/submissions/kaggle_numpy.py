"""A ConnectX submission as the platform's tutorials write them: one function, imports inside."""


def my_agent(obs, config):
    import numpy as np

    grid = np.asarray(obs.board).reshape(config.rows, config.columns)
    height = np.arange(config.rows, 0, -1)[:, None]
    pull = ((grid == obs.mark) * height).sum(axis=0) * 7 + (grid == 3 - obs.mark).sum(axis=0) * 5
    scores = np.where(grid[0] == 0, (pull + np.arange(config.columns) * 3) % 11, -1)
    return int(scores.argmax())
