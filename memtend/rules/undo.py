"""Reversing a run from its audit entries, while keeping what was changed since."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby

from memtend.rules import marks
from memtend.rules.cautions import has_expired
from memtend.schemas.memory import Memory
from memtend.schemas.plan import AuditEntry, Change, Operation, Step

# Bookkeeping, which neither blocks an undo nor counts as a later change.
_CLOCK = "renewed_at"


@dataclass(frozen=True)
class Irreversible:
    memory_id: str
    cause: str


@dataclass
class Reversal:
    # By the number of the step that each one reverses.
    steps: dict[int, Step] = field(default_factory=dict)
    # Steps that later changes have already taken back.
    needless: list[int] = field(default_factory=list)
    left: list[Irreversible] = field(default_factory=list)


class _CannotReverseError(Exception):
    pass


def reversal(
    entries: Sequence[AuditEntry],
    current: Mapping[str, Memory],
    merged_away: Container[str],
    now: datetime,
) -> Reversal:
    """A merge is reversed whole or not at all, and an ending only if its successor goes too."""
    left = _reversal(entries, current, merged_away, now, staying=()).left
    created = {entry.memory_id for entry in entries if entry.operation is Operation.CREATE}
    staying = {each.memory_id for each in left} & created & current.keys()
    return _reversal(entries, current, merged_away, now, staying)


def _reversal(
    entries: Sequence[AuditEntry],
    current: Mapping[str, Memory],
    merged_away: Container[str],
    now: datetime,
    staying: Container[str],
) -> Reversal:
    state: dict[str, Memory | None] = dict(current)
    found = Reversal()
    for number, grouped in groupby(reversed(entries), key=lambda entry: entry.step):
        group = list(grouped)
        if all(_is_taken_back(entry, state.get(entry.memory_id), merged_away) for entry in group):
            found.needless.append(number)
            continue
        changes, within = [], dict[str, Memory | None]()
        try:
            for entry in group:
                ends = entry.operation is Operation.END
                if ends and entry.after and entry.after.superseded_by in staying:
                    raise _CannotReverseError("what ended it stays")
                memory = within.get(entry.memory_id, state.get(entry.memory_id))
                changes.append(_reversed(entry, memory, now))
                within[entry.memory_id] = changes[-1].after
        except _CannotReverseError as error:
            found.left += [Irreversible(entry.memory_id, str(error)) for entry in group]
            continue
        state.update(within)
        undone = [entry.change for entry in group if entry.change]
        found.steps[number] = Step(
            changes=tuple(changes), dismisses=tuple(marks.of_changes(undone))
        )
    return found


def restored(memory: Memory, now: datetime) -> Memory:
    """It starts a new time to live, or the next run would forget it again."""
    expires_at = None if has_expired(memory, now) else memory.expires_at
    return memory.but(renewed_at=now, expires_at=expires_at)


def _is_taken_back(entry: AuditEntry, current: Memory | None, merged_away: Container[str]) -> bool:
    """What it removed is back, or what it wrote has gone. What is merged lives on elsewhere."""
    if entry.after:
        return not current and entry.memory_id not in merged_away
    return bool(entry.before and current)


def _reversed(entry: AuditEntry, current: Memory | None, now: datetime) -> Change:
    reason = f"Undoes run {entry.run_id}."
    before, after = entry.before, entry.after
    if entry.operation is Operation.ERASE or not (before or after):
        raise _CannotReverseError("its record was erased or has passed retention")
    if before and not after:
        if current:
            raise _CannotReverseError("it has been restored since")
        return Change(operation=Operation.RESTORE, after=restored(before, now), reason=reason)
    if current is None or after is None:
        raise _CannotReverseError("it has been removed since")
    if before is None:
        if _differences(after, current):
            raise _CannotReverseError("it has been changed or confirmed since")
        return Change(operation=Operation.DELETE, before=current, reason=reason)
    reverted = _reverted(before, after, current)
    return Change(operation=Operation.REVERT, before=current, after=reverted, reason=reason)


def _reverted(before: Memory, after: Memory, current: Memory) -> Memory:
    """Take back the fields that the run changed, unless they were changed again."""
    ours = _differences(before, after) - {"citations"}
    if ours & _differences(after, current):
        raise _CannotReverseError("it has been changed since")
    later = tuple(citation for citation in current.citations if citation not in after.citations)
    untouched = current.renewed_at == after.renewed_at
    return current.but(
        **{name: getattr(before, name) for name in ours},
        citations=before.citations + later,
        renewed_at=before.renewed_at if untouched else current.renewed_at,
    )


def _differences(one: Memory, other: Memory) -> set[str]:
    return {name for name, value in one if name != _CLOCK and value != getattr(other, name)}
