"""How two statements relate."""
