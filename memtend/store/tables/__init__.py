"""Reading and writing the store's tables, a module for each."""
