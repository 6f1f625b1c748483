"""Weighing four families of memory against what is asked of it. Every weight is judgement."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from memtend.reports.page import growth
from memtend.schemas.assessment import (
    ArchitectureAssessment,
    Basis,
    FamilyFit,
    Figure,
    Finding,
    Need,
)
from memtend.schemas.design import Needs
from memtend.schemas.history import History


class _Strengths(NamedTuple):
    latency: float
    build_budget: float
    recall: float
    growth: float
    mutability: float


@dataclass(frozen=True)
class _Family:
    name: str
    strengths: _Strengths
    cost_you_pay: str
    # The least that it adds to a slow reply.
    floor_ms: float
    reads_everything: bool = False
    writes_with_a_model: bool = False


_FAMILIES = (
    _Family(
        "long context",
        _Strengths(latency=0.2, build_budget=1.0, recall=0.9, growth=0.0, mutability=0.6),
        "Every query pays for the whole history, in tokens and in time, until it no longer fits.",
        floor_ms=50,
        reads_everything=True,
    ),
    _Family(
        "flat retrieval",
        _Strengths(latency=1.0, build_budget=0.8, recall=0.4, growth=0.7, mutability=0.2),
        "Old and new versions of a fact come back side by side, and answers that span records "
        "are missed.",
        floor_ms=50,
    ),
    _Family(
        "structured extraction",
        _Strengths(latency=0.8, build_budget=0.3, recall=0.7, growth=0.9, mutability=0.7),
        "A model reads everything as it is written, and what it leaves out cannot be recalled.",
        floor_ms=100,
        writes_with_a_model=True,
    ),
    _Family(
        "agentic memory",
        _Strengths(latency=0.1, build_budget=0.0, recall=1.0, growth=0.6, mutability=1.0),
        "Each read and write takes several model calls, so its cost and delay are high and hard "
        "to predict.",
        floor_ms=2000,
        writes_with_a_model=True,
    ),
)
_WEIGHTS = {
    **dict.fromkeys(("relaxed", "ample", "gist", "flat", "rare"), 1),
    **dict.fromkeys(("interactive", "limited", "facts", "steady", "occasional"), 3),
    **dict.fromkeys(("realtime", "tight", "none", "multi_hop", "fast", "frequent"), 5),
}
_WISHES = {
    "latency": "quick replies",
    "build_budget": "cheap writes",
    "recall": "answers that join several records",
    "growth": "room to grow",
    "mutability": "keeping up with facts that change",
}
_PROMPT_TOKENS_PER_MS = 50
_NEAR_TIE = 0.05
_JUDGEMENT = "The weights and the latency floors are judgement, not measurement."


def of_spec(needs: Needs, name: str) -> ArchitectureAssessment:
    return _weighed(needs, name, dict.fromkeys(needs.model_fields_set, Basis.SUPPLIED))


def of_history(
    history: History, name: str, tokens: int, supplied: Mapping[str, float]
) -> ArchitectureAssessment:
    """Needs as a corpus shows them. What it cannot show takes the middle choice."""
    needs = Needs.model_validate({"history_tokens": tokens, **supplied})
    if (trend := growth.trend(history.days)) and (size := growth.sizes(history.days)[-1]):
        yearly = trend.per_day * 365 / size
        needs = needs.but(growth="fast" if yearly > 1 else "steady" if yearly > 0.1 else "flat")
    if judged := sum(verdict.count for verdict in history.verdicts):
        changed = sum(v.count for v in history.verdicts if v.action in ("update", "conflict"))
        share = changed / judged
        pace = "frequent" if share > 0.1 else "occasional" if share > 0.02 else "rare"
        needs = needs.but(mutability=pace)
    known = {"history_tokens": Basis.MEASURED} | dict.fromkeys(supplied, Basis.SUPPLIED)
    note = "The history is what the corpus stores, which is less than was said. For that, or to "
    note += "state other needs, write a spec: see --print-sample-spec."
    return _weighed(needs, name, known).but(notes=(_JUDGEMENT, note))


def _weighed(needs: Needs, name: str, bases: Mapping[str, Basis]) -> ArchitectureAssessment:
    ranked = sorted(_FAMILIES, key=lambda f: (bool(_obstacle(f, needs)), -_fit(f, needs)))
    viable = [family for family in ranked if not _obstacle(family, needs)]
    findings, question = [], None
    if not viable:
        message = "No family meets the hard limits."
        advice = "Raise p99_ms, or shorten the history."
        findings = [Finding(code="none_viable", message=message, advice=advice, blocking=True)]
    elif viable[1:] and _fit(viable[0], needs) - _fit(viable[1], needs) < _NEAR_TIE:
        question = _deciding_question(*viable[:2])
        message = f"It is too close to call between {viable[0].name} and {viable[1].name}."
        findings = [Finding(code="near_tie", message=message, advice=question)]
    return ArchitectureAssessment(
        of=name,
        needs={
            field: Need(value=value, basis=bases.get(field, Basis.ESTIMATED))
            for field, value in needs
            if field != "name" and value is not None
        },
        candidates=tuple(
            FamilyFit(
                family=family.name,
                fit=Figure.estimated(round(_fit(family, needs), 3)),
                cost_you_pay=family.cost_you_pay,
                ruled_out=_obstacle(family, needs),
            )
            for family in ranked
        ),
        leader=None if findings else viable[0].name,
        deciding_question=question,
        findings=tuple(findings),
        notes=(_JUDGEMENT,),
    )


def _fit(family: _Family, needs: Needs) -> float:
    weights = [_WEIGHTS[getattr(needs, criterion)] for criterion in _Strengths._fields]
    return sum(w * s for w, s in zip(weights, family.strengths, strict=True)) / sum(weights)


def _obstacle(family: _Family, needs: Needs) -> str | None:
    delay = family.floor_ms
    if family.reads_everything:
        if needs.history_tokens > needs.context_window_tokens:
            return f"the history is beyond the window of {needs.context_window_tokens:,.0f} tokens"
        delay += needs.history_tokens / _PROMPT_TOKENS_PER_MS
    if needs.p99_ms is not None and delay > needs.p99_ms:
        return f"it adds about {delay:,.0f} ms, over the p99 bound of {needs.p99_ms:,.0f}"
    if family.writes_with_a_model and needs.build_budget == "none":
        return "it needs a model to write, and there is no build budget"
    return None


def _deciding_question(first: _Family, second: _Family) -> str:
    """Set the one's greatest advantage against the other's."""
    gaps = {c: getattr(first.strengths, c) - getattr(second.strengths, c) for c in _WISHES}
    for_first, for_second = max(gaps, key=gaps.__getitem__), min(gaps, key=gaps.__getitem__)
    return (
        f"Which matters more: {_WISHES[for_first]} ({first.name}), "
        f"or {_WISHES[for_second]} ({second.name})?"
    )
