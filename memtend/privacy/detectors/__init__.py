"""Finding private values, a module for each sort."""
