"""Setting up a league, and the ways that bots go into it and come out."""
