"""Prefect tasks: one for each stage. Ids go in, counts come out, and text stays in the store."""
