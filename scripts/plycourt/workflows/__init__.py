"""A package or a module for each job that a user has, such as playing a run or checking a bot.

The commands and the Python API both call these. A workflow returns data and never prints; see
`notes` for how it tells the user something on the way.
"""
