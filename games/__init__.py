"""One adapter a game. All that knows a game is here."""
