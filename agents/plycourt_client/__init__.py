"""What runs inside a user's process: the client that plays for a bot, and its adapters.

With the rules in `plycourt_protocol`, this is all of Plycourt that a sandboxed bot can see. A bot
may bring its own Python, so this package needs only Python 3.10 and its standard library. An
import contract in `pyproject.toml` holds it to that.
"""
