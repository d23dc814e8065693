"""Exact values: the `solver` agent, and the `Solver` with which moves are graded."""
