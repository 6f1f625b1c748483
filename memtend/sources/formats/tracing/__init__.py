"""What tracing tools export. Each reader gives spans, and `sessions` makes them conversations."""
