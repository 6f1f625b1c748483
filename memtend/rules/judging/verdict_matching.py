"""Matching an engine's verdicts to the memories that it was asked about."""

from collections.abc import Iterator

from memtend.schemas.verdict import Action, JudgeBatch, Judgement, Refusal, Ruling, Verdict


def match_verdicts(batch: JudgeBatch, judgement: Judgement) -> Iterator[Ruling]:
    """Each memory of the batch gets a verdict, and nothing outside the batch can be named."""
    waiting = dict.fromkeys(m.id for m in batch.memories if m.id not in judgement.unanswered)
    judged, shown = set(waiting), batch.shown
    given: set[tuple[str, str | None]] = set()
    for verdict in judgement.verdicts:
        if verdict.memory_id is None or verdict.memory_id not in judged:
            yield Ruling(verdict=verdict, refusal=Refusal.UNKNOWN_ID)
            continue
        waiting.pop(verdict.memory_id, None)
        topic = (verdict.memory_id, verdict.other_id or "" if verdict.action.may_repeat else None)
        needs_other = verdict.action is Action.MERGE or verdict.action.may_repeat
        named = verdict.other_id in shown and verdict.other_id != verdict.memory_id
        if topic in given:
            yield Ruling(verdict=verdict, refusal=Refusal.REPEATED_ID)
        else:
            given.add(topic)
            refusal = Refusal.UNKNOWN_ID if needs_other and not named else None
            yield Ruling(verdict=verdict, refusal=refusal)
    for memory_id in waiting:
        silence = Verdict(memory_id=memory_id, action=Action.KEEP, reason="No verdict was given.")
        yield Ruling(verdict=silence, refusal=Refusal.MISSING_VERDICT)
