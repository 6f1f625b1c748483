"""The suites. A blocking check that fails stops the run; an advisory one is only reported."""

from dataclasses import dataclass, field
from typing import Any

from memtend.schemas.memory import MAX_MEMORY_CHARS


@dataclass(frozen=True)
class Check:
    name: str
    # The name of a Great Expectations class, so that this module does not import the library.
    expectation: str
    column: str
    arguments: dict[str, Any] = field(default_factory=dict)
    blocking: bool = True


@dataclass(frozen=True, eq=False)
class Suite:
    name: str
    checks: tuple[Check, ...]


def _always(name: str, column: str, *, blocking: bool = True) -> Check:
    return Check(name, "ExpectColumnValuesToBeInSet", column, {"value_set": [True]}, blocking)


def _between(name: str, column: str, *, blocking: bool = True, **bounds: float) -> Check:
    return Check(name, "ExpectColumnValuesToBeBetween", column, bounds, blocking)


def _unique(name: str, column: str) -> Check:
    return Check(name, "ExpectColumnValuesToBeUnique", column)


BATCH = Suite(
    "extracted batch",
    (
        _unique("each conversation comes once", "key"),
        _between("each conversation has new messages", "messages", min_value=1),
        _always("subjects are hashed as the corpus demands", "subject_fits"),
        _always("conversations name a subject, for erasure", "has_subject", blocking=False),
        _between("none is dated in the future", "days_ahead", max_value=1, blocking=False),
    ),
)

_EVERY_MEMORY = (
    _unique("memory ids are unique", "id"),
    _always("learnt memories have sources", "has_sources"),
    _always("memories keep to their corpus and subject", "isolated"),
    _always("no memory holds a private string", "clean"),
)

PLAN = Suite(
    "planned state",
    (
        *_EVERY_MEMORY,
        _always("protected memories stay as they are", "protection_kept"),
        _between("new texts are one statement", "new_chars", max_value=MAX_MEMORY_CHARS),
        _between("new texts are brief", "new_chars", max_value=300, mostly=0.8, blocking=False),
    ),
)

MEMORIES = Suite(
    "stored memories",
    (*_EVERY_MEMORY, _always("the audit log replays to each memory", "audited")),
)

HISTORY = Suite(
    "audit history",
    (
        _always("what is gone was removed on the record", "accounted_for"),
        _always("no pipeline run removed a protected memory", "protection_kept"),
    ),
)
