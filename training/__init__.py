"""The examples that the heads learn from, and the command that makes the heads."""
