"""Memories and verdicts for tests of the rules."""

from datetime import UTC, datetime

from memtend.rules.guards import GuardContext
from memtend.rules.judging.verdict_matching import match_verdicts
from memtend.rules.planning import Planner
from memtend.schemas.memory import Citation, Memory
from memtend.schemas.plan import Plan
from memtend.schemas.policy import Policy
from memtend.schemas.verdict import JudgeBatch, Judgement, Verdict

NOW = datetime(2026, 6, 1, tzinfo=UTC)


def memory(memory_id, text, **fields):
    cited = Citation(conversation_key=f"chat-{memory_id}", subject_hash=f"who-{memory_id}")
    usual = {"corpus": "team", "created_at": NOW, "renewed_at": NOW, "citations": (cited,)}
    return Memory(id=memory_id, text=text, **usual | fields)


def says(memory_id, action, other_id=None, **fields):
    return Verdict(memory_id=memory_id, action=action, other_id=other_id, reason="Why.", **fields)


def facts(**fields):
    return GuardContext(**{"policy": Policy(), "now": NOW, "is_private": lambda _: False} | fields)


def plan_for(stored, verdicts, new=(), **circumstances):
    """The plan that these verdicts make, when every memory is on the batch."""
    batch = JudgeBatch(key="batch", memories=(*stored, *new))
    rulings = match_verdicts(batch, Judgement(key="batch", verdicts=tuple(verdicts)))
    planner = Planner({m.id: m for m in stored}, new, facts(**circumstances))
    steps, rest = planner.decide(rulings)
    return Plan(run_id="run", corpus="team", actor="pipeline", steps=steps, rulings=rest)


def left_by(plan, stored):
    state = {m.id: m for m in stored} | {c.memory.id: c.after for c in plan.changes}
    return {memory_id: m for memory_id, m in state.items() if m}


def refusals(plan):
    rulings = [*plan.rulings, *(ruling for step in plan.steps for ruling in step.rulings)]
    found = [r.refusal for r in rulings if r.refusal and r.refusal != "missing_verdict"]
    return sorted(found)


def questions(plan):
    return [(s.question.kind, set(s.question.memory_ids)) for s in plan.steps if s.question]
