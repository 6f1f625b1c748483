"""Extract: reading conversations, redacting them and storing what is new."""
