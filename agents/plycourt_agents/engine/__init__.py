"""The agent `engine`: alpha-beta with the techniques of chess programs, for every game.

`search.py` is the search, which is compiled with its move ordering and its table. `deepening.py`
runs it to one depth after another within the time, and `player.py` makes that a player.
"""
