"""The engines that propose summaries, memories and verdicts."""
