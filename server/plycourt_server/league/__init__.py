"""A standing competition: students hand in versions, which are checked, played and rated."""
