"""Lets `python -m plycourt` run the command."""

from plycourt.cli import main

main()
