"""The agent `engine`: alpha-beta with the techniques of chess programs, for every game."""
