"""Passwords, keys and codes: by their form, by the structure that holds them, and in prose."""
