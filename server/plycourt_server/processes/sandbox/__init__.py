"""Confining a user's code with bubblewrap. docs/sandbox.md says what it stops, and what not."""
