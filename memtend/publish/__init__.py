"""What readers are given in place of the store: the manifest and the analysts' copy."""
