"""Prefect flows: the order of stages, their limits and their artifacts."""
