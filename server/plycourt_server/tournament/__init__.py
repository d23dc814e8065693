"""A run of many games: what to play, in which order, and how it stands."""
