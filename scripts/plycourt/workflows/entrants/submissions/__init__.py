"""A class's work as it comes, in a folder or a zip file, turned into one agent for each student."""
