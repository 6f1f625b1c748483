"""The write database. All SQL is here or in `publish`."""
