"""Words, quantities and dates in plain text."""
