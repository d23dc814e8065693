"""A websocket client for a program that speaks only through its standard input and output."""
