"""When memories hold: which end which, and how their chains stay whole."""
