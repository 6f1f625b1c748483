"""The released import path of `Session`."""

from memtend.client.session import Session

__all__ = ["Session"]
