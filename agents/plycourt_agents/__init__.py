"""Everything that chooses a move, and the client that takes it to a referee."""
