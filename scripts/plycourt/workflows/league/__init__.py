"""The users' side of a league: `organising` for whoever hosts it, `submitting` for students."""
