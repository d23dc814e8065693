"""The referee, and the tournaments, storage, reports and hosting around it.

This package knows an agent only as a command to run and a connection to talk on.
"""
