"""Plycourt: a tournament server for game-playing agents."""
