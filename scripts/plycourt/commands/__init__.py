"""One module for each command, and the flags that several of them share.

A command reads its flags, calls its job in `plycourt.workflows`, and prints. The docstring of its
function `run` is its `--help`.
"""
