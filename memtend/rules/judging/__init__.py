"""What comes before and after an engine's verdicts."""
