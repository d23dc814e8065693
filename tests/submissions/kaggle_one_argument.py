"""A ConnectX submission that takes no configuration, and is the last of two agents in its file."""


def agent(obs, config):
    raise AssertionError("only the last function plays")


def final(obs):
    columns = {42: 7, 20: 5, 72: 9}[len(obs["board"])]
    free = [col for col in range(columns) if not obs["board"][col]]
    return free[(obs["step"] * obs["step"] // 3 + obs["mark"]) % len(free)]
