"""Readers of conversation logs and memory stores."""
