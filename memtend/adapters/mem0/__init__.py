"""mem0 2.x's `Memory`, on a memtend home. mem0 itself need not be installed."""

from memtend.adapters.mem0.arguments import BadArgumentError, UnsupportedError
from memtend.adapters.mem0.memory import Mem0Memory as Memory

__all__ = ["BadArgumentError", "Memory", "UnsupportedError"]
