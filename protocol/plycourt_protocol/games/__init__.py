"""The rules and notation of every game."""
