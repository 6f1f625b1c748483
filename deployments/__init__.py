"""Where flows run: servers, schedules, triggers and limits."""
