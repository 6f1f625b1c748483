"""The forgetting policy: expiry, decay, capacity and the core's budget, in that order."""

import math
from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from memtend.rules import marks
from memtend.schemas.memory import Priority
from memtend.schemas.plan import Operation
from memtend.schemas.policy import Forgetting


class ForgetFacts(NamedTuple):
    """What the policy weighs of a memory. A tuple, since many are weighed at once."""

    id: str
    subject: str | None
    priority: Priority
    tokens: int
    # Protected, or in an open conflict.
    spared: bool
    # Neither proposed nor ended.
    active: bool
    # Days since the latest of learning, confirmation and recall.
    idle_days: float
    expired: bool
    evidence: int
    recalls: int
    # It is in its subject's profile, so age alone does not remove it.
    is_lasting: bool = False


@dataclass(frozen=True)
class ForgetDecision:
    memory_id: str
    operation: Operation
    reason: str


def strength(memory: ForgetFacts, policy: Forgetting) -> float:
    """1 when fresh. Each doubling of its evidence and use adds 1; each half-life halves it."""
    support = 1 + math.log2(max(1, memory.evidence) + memory.recalls)
    fading = 0.5 ** (memory.idle_days / policy.half_life_days) if policy.half_life_days else 1
    return float(support * fading)


def decisions(
    memories: Sequence[ForgetFacts],
    policy: Forgetting,
    dismissed: Container[str] = (),
    *,
    demote: bool,
    not_given: int = 0,
) -> list[ForgetDecision]:
    """`demote` is for when consolidation has already had its chance to shrink the core.

    `not_given` is the number of stronger memories that also count towards `capacity`.
    """
    found = [decision for memory in memories if (decision := _aged_out(memory, policy))]
    # What a person has refused to crowd out no longer counts, or others would go in its place.
    memories = [memory for memory in memories if marks.crowding_out(memory.id) not in dismissed]
    found += _evictions(_without(memories, found), policy, not_given)
    if demote:
        found += _demotions(_without(memories, found), policy)
    return found


def overfull_cores(memories: Sequence[ForgetFacts], policy: Forgetting) -> list[list[ForgetFacts]]:
    """The cores, one for each subject, that are over their budget."""
    cores = defaultdict(list)
    for memory in memories:
        if memory.active and memory.priority.is_core:
            cores[memory.subject].append(memory)
    return [core for core in cores.values() if sum(m.tokens for m in core) > policy.core_tokens]


def _aged_out(memory: ForgetFacts, policy: Forgetting) -> ForgetDecision | None:
    if memory.spared:
        return None
    if memory.expired:
        return ForgetDecision(
            memory.id, Operation.EXPIRE, "expires_at: its own expiry date has passed."
        )
    if memory.is_lasting:
        return None
    ttl = getattr(policy.ttl_days, memory.priority)
    if ttl and memory.idle_days > ttl:
        reason = f"ttl_days.{memory.priority}: not confirmed or recalled for {ttl:g} days."
        return ForgetDecision(memory.id, Operation.EXPIRE, reason)
    if not memory.priority.is_core and strength(memory, policy) < policy.min_strength:
        reason = f"half_life_days: its strength decayed below {policy.min_strength:g}."
        return ForgetDecision(memory.id, Operation.DECAY, reason)
    return None


def _evictions(
    memories: Sequence[ForgetFacts], policy: Forgetting, not_given: int
) -> Iterator[ForgetDecision]:
    rivals = defaultdict(list)
    for memory in memories:
        rivals[memory.subject if policy.subject_capacity else None].append(memory)
    for subject, theirs in rivals.items():
        limit = policy.subject_capacity if subject else policy.capacity
        excess = len(theirs) + (0 if subject else not_given) - limit
        if not limit or excess <= 0:
            continue
        setting, whose = (
            ("subject_capacity", "its subject") if subject else ("capacity", "the corpus")
        )
        reason = f"{setting}: among the weakest when {whose} passed {limit:,} memories."
        weakest_first = sorted((m for m in theirs if not m.spared), key=partial(_hold, policy))
        yield from (ForgetDecision(m.id, Operation.EVICT, reason) for m in weakest_first[:excess])


def _hold(policy: Forgetting, m: ForgetFacts) -> tuple[float, ...]:
    return m.active, m.priority.rank, m.is_lasting, strength(m, policy), -m.idle_days


def _demotions(memories: Sequence[ForgetFacts], policy: Forgetting) -> Iterator[ForgetDecision]:
    reason = f"core_tokens: among the weakest when the core passed {policy.core_tokens:,} tokens."
    for core in overfull_cores(memories, policy):
        excess = sum(memory.tokens for memory in core) - policy.core_tokens
        for memory in sorted(core, key=lambda m: (strength(m, policy), -m.idle_days)):
            if excess > 0 and not memory.spared:
                excess -= memory.tokens
                yield ForgetDecision(memory.id, Operation.DEMOTE, reason)


def _without(memories: Sequence[ForgetFacts], gone: Sequence[ForgetDecision]) -> list[ForgetFacts]:
    ids = {decision.memory_id for decision in gone}
    return [memory for memory in memories if memory.id not in ids]
