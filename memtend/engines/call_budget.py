"""What one group of model calls may spend, what it has spent, and what that bought."""

from collections.abc import Callable
from dataclasses import dataclass, field

from memtend.engines.traffic import Traffic
from memtend.schemas.run import ModelCall, Reply


@dataclass(frozen=True)
class Order:
    """A request that is to go through the provider's Batch API."""

    request: str
    topic: str
    body: dict[str, object]
    # What it is expected to cost.
    call: ModelCall


@dataclass
class CallBudget:
    traffic: Traffic = field(default_factory=Traffic)
    # Its place in the queue for the traffic's slots.
    rank: int = 0
    # Replies that an earlier run paid for, by request.
    paid: dict[str, str] = field(default_factory=dict)
    # Waits for the shared rate limit, where there is one.
    wait_for_turn: Callable[[], None] | None = None
    # Whether requests are put in `orders` instead of being sent.
    defers: bool = False
    calls: list[ModelCall] = field(default_factory=list)
    bought: list[Reply] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
