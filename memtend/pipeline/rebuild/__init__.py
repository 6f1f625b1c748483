"""A rebuild: a dry run that first winds its scratch copy back, and ends by comparing."""
