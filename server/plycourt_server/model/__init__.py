"""Plain data that every layer shares: entrants, games to play, a run's settings, and events."""
