"""The eight policy checks, on a home's settings or on a design spec."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from memtend.home import Home
from memtend.rules.policy_checks import CheckOutcome, as_checks, check_policy
from memtend.schemas.assessment import Finding, PolicyAssessment, PolicyCheck

Spec = Mapping[str, object]

_RULES = ("ttl_days", "max_records", "decay")
_RATES = ("half_life_days", "rate")
_SURFACING = ("surface", "surface_to_human", "surface_for_review")
_OFF = ("", "none", "no", "off", "false", "never", "disabled", "null", "0", "n/a", "todo", "tbd")
_KEYS = (
    "name",
    "forgetting",
    "dedup_on_write",
    "consolidation",
    "contradiction_policy",
    "scope",
    "audit_trail",
    "rollback",
    "growth_monitoring",
)


def of_home(home: Home, corpus: str | None) -> PolicyAssessment:
    """One corpus's policy, or else the defaults together with every corpus that overrides them."""
    checks = check_policy(home.policy(corpus))
    if not home.settings.exists():
        return _assessed(f"the default policy (there is no {home.settings})", checks)
    if corpus:
        return _assessed(f"{corpus} in {home.settings}", checks)
    for name in tomllib.loads(home.settings.read_text("utf-8-sig")).get("corpora", ()):
        checks = tuple(
            own.but(detail=f"In {name}: {own.detail}") if check.passed and not own.passed else check
            for check, own in zip(checks, check_policy(home.policy(name)), strict=True)
        )
    return _assessed(str(home.settings), checks)


def of_spec(spec: Spec, name: str) -> PolicyAssessment:
    answers = [
        _forgets(spec.get("forgetting")),
        _states(spec, "dedup_on_write", "Every repeat is stored again."),
        _states(spec, "consolidation", "Nothing ever tidies what is stored."),
        _surfaces(spec.get("contradiction_policy")),
        _states(spec, "scope", "Anyone may read and write everything.", "read", "write"),
        _states(spec, "audit_trail", "A wrong memory cannot be traced.", "time", "source"),
        _states(spec, "rollback", "A bad write cannot be taken back."),
        _states(spec, "growth_monitoring", "Nobody will see it fill up."),
    ]
    notes = tuple(_unknown(key, _KEYS) for key in spec if key not in _KEYS)
    return _assessed(name, as_checks(answers)).but(notes=notes)


def _assessed(name: str, checks: Sequence[PolicyCheck]) -> PolicyAssessment:
    findings = (
        Finding(code=check.id, message=check.detail, blocking=check.blocking)
        for check in checks
        if not check.passed
    )
    return PolicyAssessment(of=name, checks=tuple(checks), findings=tuple(findings))


def _forgets(rules: object) -> CheckOutcome:
    wanted = "Give `forgetting` one of ttl_days, max_records and decay."
    if not isinstance(rules, dict):
        return CheckOutcome(False, f"There is no forgetting rule. {wanted}")
    # One slip fails the whole check: its author believes in a rule that does not exist.
    if misspelt := [_unknown(rule, _RULES) for rule in rules if rule not in _RULES]:
        return CheckOutcome(False, f"{' '.join(misspelt)} {wanted}")
    limits = {rule: _limit(rule, value) for rule, value in rules.items() if _is_on(value)}
    if not limits:
        return CheckOutcome(False, f"No forgetting rule is switched on. {wanted}")
    if "decay" in limits and not limits["decay"]:
        return CheckOutcome(False, 'Decay has no rate. Write "decay": {"half_life_days": 90}.')
    if broken := [rule for rule, limit in limits.items() if not limit]:
        return CheckOutcome(False, f"`{broken[0]}` must be a number above 0.")
    return CheckOutcome(True, f"It forgets by {', '.join(sorted(limits))}.")


def _limit(rule: str, value: object) -> float | None:
    if rule == "decay" and isinstance(value, dict):
        return next(filter(None, (_positive(value.get(rate)) for rate in _RATES)), None)
    return _positive(value)


def _positive(value: object) -> float | None:
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if 0 < number < math.inf else None


def _surfaces(policy: object) -> CheckOutcome:
    wanted = 'Write "contradiction_policy": "surface".'
    if policy is None:
        return CheckOutcome(False, f"`contradiction_policy` is missing. {wanted}")
    if str(policy).strip().lower() in _SURFACING:
        return CheckOutcome(True, "Contradictions are shown to a person.")
    return CheckOutcome(False, f"{policy!r} does not put a contradiction before a person. {wanted}")


def _states(spec: Spec, key: str, otherwise: str, *parts: str) -> CheckOutcome:
    """A feature is `true`, a description, or an object that has each of its parts switched on."""
    if key not in spec:
        return CheckOutcome(False, f"`{key}` is missing. {otherwise}")
    value = spec[key]
    if isinstance(value, dict) and _is_on(value):
        stated = [name for name, part in value.items() if _is_on(part)]
        if lacking := [part for part in parts if not any(part in name for name in stated)]:
            return CheckOutcome(False, f"`{key}` does not state {' or '.join(lacking)}.")
    if not _is_on(value):
        return CheckOutcome(False, f"`{key}` is switched off. {otherwise}")
    return CheckOutcome(True, f"`{key}` is stated.")


def _is_on(value: object) -> bool:
    if isinstance(value, dict):
        switches = [value[key] for key in ("enabled", "supported") if key in value]
        return all(map(_is_on, switches)) and any(map(_is_on, value.values()))
    if isinstance(value, str):
        return value.strip().lower() not in _OFF
    return bool(value)


def _unknown(key: str, known: Sequence[str]) -> str:
    guess = "".join(f" Did you mean {near}?" for near in get_close_matches(key, known, 1))
    return f"{key!r} is not a known key.{guess}"
