"""Going on with a saved run: its plan, its newcomers, and entrants whose files were edited."""
