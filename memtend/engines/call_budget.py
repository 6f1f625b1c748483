"""What one group of model calls may spend, what it has spent, and what that bought."""

from collections.abc import Callable
from dataclasses import dataclass, field

from memtend.rules.spend import Allowance
from memtend.schemas.run import ModelCall, Reply


@dataclass
class CallBudget:
    allowance: Allowance = field(default_factory=Allowance)
    # Replies that an earlier run paid for, by request.
    paid: dict[str, str] = field(default_factory=dict)
    # Waits for the shared rate limit, where there is one.
    wait_for_turn: Callable[[], None] | None = None
    calls: list[ModelCall] = field(default_factory=list)
    bought: list[Reply] = field(default_factory=list)
