"""Asking an agent about a position, and showing the tree that it searched."""
