"""People at a terminal, as clients of a referee."""
