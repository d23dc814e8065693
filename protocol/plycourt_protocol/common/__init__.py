"""Small helpers that every package uses: errors, options, units, and text from users."""
