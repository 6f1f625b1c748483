"""What each stage does, free of Prefect. A stage's module has the name of its task."""
