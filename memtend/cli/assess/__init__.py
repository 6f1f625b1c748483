"""The `assess` commands, their inputs and their output."""
