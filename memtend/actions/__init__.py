"""What people and agents do to a corpus, outside the flows."""
