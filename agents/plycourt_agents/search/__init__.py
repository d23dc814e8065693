"""The textbook searches. Each has one source, which runs both interpreted and compiled."""
