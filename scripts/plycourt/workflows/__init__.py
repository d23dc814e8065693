"""The jobs that need both the server and the agents."""
