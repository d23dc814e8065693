"""What passes between a referee and its clients: the messages, and the records that they carry."""
