"""The textbook searches. Each has one source, which runs both interpreted and compiled.

`minimax_a_b.py`, `alpha_beta_search.py` and `minimax.py` are the algorithms, and `procedures.py`
has the procedures that they share. Each takes a `Search` (`bookkeeping.py`), which holds the game,
the strategy, the limits and the counters. `deepening.py` runs an algorithm within those limits, and
`player.py` makes that a player.
"""
