"""Rebuilding: what is learnt again, and the steps from the old memories to the new."""
