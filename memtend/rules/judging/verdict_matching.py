"""Matching an engine's verdicts to the memories that it was asked about."""

from collections.abc import Iterator

from memtend.schemas.verdict import Action, JudgeBatch, Judgement, Refusal, Ruling, Verdict


def match_verdicts(batch: JudgeBatch, judgement: Judgement) -> Iterator[Ruling]:
    """Each memory of the batch gets exactly one verdict, and nothing outside it can be named."""
    waiting = dict.fromkeys(memory.id for memory in batch.memories)
    judged = set(waiting)
    shown = batch.shown
    for verdict in judgement.verdicts:
        if verdict.memory_id is None or verdict.memory_id not in judged:
            yield Ruling(verdict=verdict, refusal=Refusal.UNKNOWN_ID)
        elif verdict.memory_id not in waiting:
            yield Ruling(verdict=verdict, refusal=Refusal.REPEATED_ID)
        else:
            del waiting[verdict.memory_id]
            needs_other = verdict.action in (Action.MERGE, Action.CONFLICT)
            named = verdict.other_id in shown and verdict.other_id != verdict.memory_id
            refusal = Refusal.UNKNOWN_ID if needs_other and not named else None
            yield Ruling(verdict=verdict, refusal=refusal)
    for memory_id in waiting:
        silence = Verdict(memory_id=memory_id, action=Action.KEEP, reason="No verdict was given.")
        yield Ruling(verdict=silence, refusal=Refusal.MISSING_VERDICT)
