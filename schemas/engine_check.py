"""What `memtend engine check` finds."""

from memtend.schemas.base import Frozen
from memtend.schemas.run import Spent


class CheckedPart(Frozen):
    name: str
    usable: bool
    # What was seen, and what to change.
    detail: str


class EngineCheck(Frozen):
    parts: tuple[CheckedPart, ...]
    spent: Spent
