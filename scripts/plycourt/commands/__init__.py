"""One module for each command. A command only parses its flags and prints."""
