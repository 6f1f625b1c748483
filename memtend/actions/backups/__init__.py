"""Backing a home up, and restoring it without whoever was erased since."""
