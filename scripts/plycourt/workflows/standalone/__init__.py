"""One-file programs, cut from this project's own sources."""
