"""What the referee and the agents agree on: games, limits and messages. Nothing here does I/O."""

__version__ = "0.1.0"
