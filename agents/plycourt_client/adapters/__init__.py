"""Users' own Python files, loaded as players.

`bot.py` is the way in. It tells from a file's source which interface the file was written for
(`interfaces.py`), imports it (`user_files.py`), and wraps it in that interface's adapter:
`choose_move.py`, `kaggle.py`, `udacity.py` or `udacity_queue.py`.
"""
