"""How agents in Python read and write memory."""

from memtend.client.asynchronous import AsyncClient
from memtend.client.client import Client

__all__ = ["AsyncClient", "Client"]
