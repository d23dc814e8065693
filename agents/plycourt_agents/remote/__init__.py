"""The connection of a player or a spectator who joins a referee by its link."""
