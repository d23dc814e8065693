"""The referee and everything around it. It knows an agent only as a command and a connection."""
