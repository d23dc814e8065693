"""Agents as processes: launching, measuring, pausing and killing them.

`copies` and `commands` work out how an entrant is to be started, and `launcher` starts it, perhaps
in a `sandbox`. The result is an `AgentProcess`, whose `Meter` measures it. This package knows
nothing of games.
"""
