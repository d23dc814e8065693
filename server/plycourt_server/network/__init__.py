"""Sockets: listening, the websocket handshake, and every limit on a connection."""
