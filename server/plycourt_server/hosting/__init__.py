"""The public side of a referee: who is let in, guests looking for a game, and spectators."""
