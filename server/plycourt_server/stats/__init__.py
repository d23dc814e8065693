"""Ratings, match figures and the sequential test: arithmetic on results, with no I/O."""
