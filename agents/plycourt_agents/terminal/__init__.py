"""People at a terminal.

`dialogue`, `offline` and `experiment` need only the standard library, the games and the searches,
so `plycourt standalone` can copy them. `person` plays the same dialogue against a referee.
"""
