"""Finding memories for an agent."""
