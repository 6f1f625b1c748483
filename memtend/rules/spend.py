"""How much more may be spent on a chat model."""

import math
from dataclasses import dataclass

from memtend.schemas.policy import Spend
from memtend.schemas.run import Spent


@dataclass(frozen=True)
class Allowance:
    calls: float = math.inf
    tokens: float = math.inf
    usd: float = math.inf

    def share(self, part: int, parts: int) -> "Allowance":
        """One of several workers' parts. Whole calls are dealt out, the odd ones to the first."""
        calls = self.calls if math.isinf(self.calls) else math.ceil((self.calls - part) / parts)
        return Allowance(calls, self.tokens / parts, self.usd / parts)

    def plus(self, spent: Spent) -> "Allowance":
        return Allowance(
            self.calls + spent.calls, self.tokens + spent.tokens, self.usd + (spent.usd or 0)
        )

    def exhausted_by(self, spent: Spent) -> str | None:
        """The measure that has run out, if one has."""
        measures = ("calls", "tokens", "usd")
        return next((m for m in measures if (getattr(spent, m) or 0) >= getattr(self, m)), None)


def allowance_left(spend: Spend, in_run: Spent, today: Spent) -> Allowance:
    def left(measure: str) -> float:
        caps = ((getattr(spend.run, measure), in_run), (getattr(spend.day, measure), today))
        return min(
            (cap - (getattr(spent, measure) or 0) for cap, spent in caps if cap), default=math.inf
        )

    return Allowance(left("calls"), left("tokens"), left("usd"))
