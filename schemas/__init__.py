"""Frozen models that cross module boundaries."""
