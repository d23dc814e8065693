"""The built-in agents, the specs that name any agent, and the clients for people.

`specs.py` reads what a user writes, and `kinds/` loads the agent that it names from `search/`,
`engine/`, `mcts/` or `solver/`. `evaluators/` scores positions for them, and `native/` compiles
them. `terminal/` and `remote/` are clients that people run, and `standalone/` has the main programs
of one-file hand-ins.
"""
