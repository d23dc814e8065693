"""The ways to a referee: that of a launched agent, and that of a player from afar."""
