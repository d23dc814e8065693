"""The results file: one SQLite database for each run."""
