"""The DuckDB store, and all of memtend's SQL."""
