"""How agents in Python read and write memory."""

from memtend.client.local import Client

__all__ = ["Client"]
