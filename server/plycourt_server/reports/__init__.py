"""A run as tables and documents."""
