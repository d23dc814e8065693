def agent(obs, config):
    if obs.step > 1:  # on its first move it falls off the end
        return max(c for c in range(config.columns) if obs.board[c] == 0)
    return None
