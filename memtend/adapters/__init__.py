"""Thin layers that put memory where agents already are. Each imports only its own framework."""
