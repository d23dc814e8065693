"""Turning a run's results into tables and documents, and those into each output format."""
