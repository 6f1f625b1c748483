"""The eight checks of a memory policy, and the gate that two of them make."""

from collections.abc import Sequence
from typing import NamedTuple

from memtend.errors import GateError
from memtend.schemas.assessment import PolicyCheck
from memtend.schemas.conversation import Role
from memtend.schemas.policy import Policy

_NAMES = {
    "F1": "a real forgetting rule",
    "F2": "dedup on write",
    "F3": "consolidation",
    "F4": "contradictions surfaced",
    "F5": "read and write scope",
    "F6": "time and source attribution",
    "F7": "rollback",
    "F8": "growth tracked",
}
_BLOCKING = ("F1", "F4")
# Rewordings of one statement seldom have a higher cosine than this.
_PARAPHRASE_SIMILARITY = 0.9
_YEAR_DAYS = 365


class CheckOutcome(NamedTuple):
    passed: bool
    detail: str


def as_checks(answers: Sequence[CheckOutcome]) -> tuple[PolicyCheck, ...]:
    """Name eight answers, given in the order F1 to F8."""
    return tuple(
        PolicyCheck(id=id_, name=name, blocking=id_ in _BLOCKING, passed=passed, detail=detail)
        for (id_, name), (passed, detail) in zip(_NAMES.items(), answers, strict=True)
    )


def check_policy(policy: Policy) -> tuple[PolicyCheck, ...]:
    questions = (
        _forgets,
        _deduplicates,
        _consolidates,
        _surfaces_contradictions,
        _is_scoped,
        _attributes,
        _rolls_back,
        _tracks_growth,
    )
    return as_checks([question(policy) for question in questions])


def require_sound(policy: Policy) -> None:
    """Stop a flow whose policy would never forget, or would settle contradictions by itself."""
    if failed := [c for c in check_policy(policy) if c.blocking and not c.passed]:
        reasons = " ".join(f"{check.id} ({check.name}): {check.detail}" for check in failed)
        raise GateError(f"The policy in memtend.toml stops this run. {reasons}")


def _forgets(policy: Policy) -> CheckOutcome:
    # The journal's time to live does not count: it leaves every ordinary memory for good.
    limits = policy.forgetting
    rules = {
        f"a time to live of {limits.ttl_days.preference:g} days": limits.ttl_days.preference,
        f"a half-life of {limits.half_life_days:g} days": limits.half_life_days,
        f"a capacity of {limits.capacity:,}": limits.capacity,
        f"a capacity of {limits.subject_capacity:,} for each subject": limits.subject_capacity,
    }
    if on := [rule for rule, limit in rules.items() if limit]:
        return CheckOutcome(True, f"Ordinary memories have {', '.join(on)}.")
    return CheckOutcome(
        False,
        "Nothing ever removes an ordinary memory. Set one of forgetting.ttl_days.preference, "
        "forgetting.half_life_days and forgetting.capacity.",
    )


def _deduplicates(policy: Policy) -> CheckOutcome:
    if policy.consolidation.min_similarity >= _PARAPHRASE_SIMILARITY:
        return CheckOutcome(
            False,
            "A reworded repeat is never compared with its original. Set "
            f"consolidation.min_similarity well below {_PARAPHRASE_SIMILARITY}.",
        )
    nearest = policy.consolidation.neighbours
    return CheckOutcome(
        True, f"What is learnt is first judged against its {nearest} nearest memories."
    )


def _consolidates(policy: Policy) -> CheckOutcome:
    waits = {
        "schedule.consolidate_days": policy.schedule.consolidate_days,
        "consolidation.revisit_days": policy.consolidation.revisit_days,
    }
    if too_long := [setting for setting, days in waits.items() if days > _YEAR_DAYS]:
        return CheckOutcome(
            False, f"A memory can go unjudged for over a year. Lower {too_long[0]}."
        )
    every = policy.schedule.consolidate_days
    return CheckOutcome(True, f"Once deployed, consolidation is due at least every {every:g} days.")


def _surfaces_contradictions(policy: Policy) -> CheckOutcome:
    if policy.consolidation.contradictions == "surface":
        return CheckOutcome(True, "Both sides of a conflict are kept until a person decides.")
    return CheckOutcome(
        False,
        f"{policy.consolidation.contradictions!r} would settle conflicts without a person. "
        'Set consolidation.contradictions = "surface".',
    )


def _is_scoped(policy: Policy) -> CheckOutcome:
    if others := [role for role in policy.learning.trusted_roles if role is not Role.USER]:
        return CheckOutcome(
            False,
            f"Messages of the role {' or '.join(others)} can write memory with no user behind "
            'them. Set learning.trusted_roles = ["user"].',
        )
    if not policy.suggestions.review:
        return CheckOutcome(False, "Agents write memory unreviewed. Set suggestions.review = true.")
    return CheckOutcome(
        True, "Reads stay in one corpus and subject; agents' suggestions are reviewed."
    )


def _attributes(_: Policy) -> CheckOutcome:
    return CheckOutcome(
        True, "Built in: each memory has its time and source, and each change its actor."
    )


def _rolls_back(policy: Policy) -> CheckOutcome:
    kept, window = policy.forgetting.retention_days, policy.loss_guard.window_days
    if kept < window:
        return CheckOutcome(
            False,
            f"A run can be undone for only {kept:g} days, less than the {window:g} that the loss "
            "guard looks back. Raise forgetting.retention_days.",
        )
    return CheckOutcome(True, f"`memtend undo` reverses a run for {kept:g} days.")


def _tracks_growth(policy: Policy) -> CheckOutcome:
    if not policy.analysts_copy:
        return CheckOutcome(
            False,
            "No dashboard or alert can see its growth, only `memtend report`. "
            "Set analysts_copy = true.",
        )
    return CheckOutcome(
        True, "The audit_log view has every change in size; `memtend report` charts it."
    )
