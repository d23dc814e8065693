"""Playing one game, from getting its players ready to returning its record.

Start with `referee.py`. It gets a `Seat` for each player from the `Pool`, and hands them to a
`GameRunner`, which does the waiting and measuring. `GameInPlay` and `Account` judge the moves and
the limits, and do no I/O.
"""
