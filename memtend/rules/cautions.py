"""What an answer to a review does that a person may not expect. None of it quotes users' text."""

from datetime import datetime

from memtend.schemas.memory import Memory, Priority, Source


def has_expired(memory: Memory, now: datetime) -> bool:
    """Agents do not get it, even if it is spared by the forgetting policy."""
    return memory.expires_at is not None and memory.expires_at <= now


def of_choosing(kept: Memory, other: Memory, now: datetime, *, ends: bool = False) -> list[str]:
    """For a conflict in which the other side is deleted, or ended."""
    cautions = []
    if other.protected:
        cautions.append(f"This {'ends' if ends else 'deletes'} {_protected(other)}.")
    if has_expired(kept, now):
        cautions.append("The side that stays has expired, so agents get neither.")
    return cautions


def of_rewording_both(sides: tuple[Memory, ...], now: datetime) -> list[str]:
    cautions = [f"This replaces {_protected(side)}." for side in sides if side.protected]
    if any(has_expired(side, now) for side in sides):
        cautions.append("An expiry date that has passed is dropped, so agents get the new wording.")
    return list(dict.fromkeys(cautions))


def of_approving(memory: Memory, now: datetime, *, is_replaced: bool) -> list[str]:
    """`memory` is the one that agents would get."""
    cautions = []
    if is_replaced and memory.protected:
        cautions.append(f"This puts an agent's words in place of {_protected(memory)}.")
    if has_expired(memory, now):
        cautions.append("The memory has expired, so agents do not get it even then.")
    return cautions


def _protected(memory: Memory) -> str:
    if memory.priority is Priority.CONSTRAINT:
        return "a protected constraint, which is in every prompt"
    how = "wrote" if memory.source is Source.USER else "pinned"
    return f"a protected memory, which a person {how}"
