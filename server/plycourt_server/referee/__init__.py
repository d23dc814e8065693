"""Playing games: the rules and limits (pure), and the thin trio shell around them."""
