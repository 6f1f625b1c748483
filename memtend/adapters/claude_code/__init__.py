"""Claude Code's hooks. A prompt waits for them, so they load no model and never open the store."""
