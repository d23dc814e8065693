"""Setting up a tournament, a comparison or a tuning, and playing it to its end."""
