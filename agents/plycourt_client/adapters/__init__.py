"""Users' own files, loaded as players."""
