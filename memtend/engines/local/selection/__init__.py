"""Choosing the sentences of a conversation that are worth remembering."""
