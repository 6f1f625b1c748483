"""What the model is shown at each stage, and how its answers map back to ids."""

from collections.abc import Iterator

from memtend.engines.llm.caller import ModelAnswer
from memtend.engines.llm.chunking import Chunk, NumberedText
from memtend.engines.llm.replies import Decisions, Notes, Proposals
from memtend.schemas.memory import Memory, Priority
from memtend.schemas.summary import Candidate, Summary, SummaryLine, Transcript
from memtend.schemas.verdict import Action, JudgeBatch, Judgement, Promotion, Verdict


def note_entries(summary: Summary) -> Iterator[NumberedText]:
    return (NumberedText(n, line.text, {}) for n, line in enumerate(summary.lines, start=1))


def lines_of(notes: Notes, chunk: Chunk, transcript: Transcript) -> Iterator[SummaryLine]:
    """A line that cites no message of its chunk has no evidence, and is dropped."""
    shown = {entry.n: transcript.conversation.messages[entry.n - 1] for entry in chunk}
    for note in notes.lines:
        cited = [shown[n] for n in note.messages if n in shown]
        if cited and note.text:
            yield SummaryLine(text=note.text, message_ids=tuple(message.id for message in cited))


def candidates_of(proposals: Proposals, chunk: Chunk, summary: Summary) -> Iterator[Candidate]:
    shown = {entry.n: summary.lines[entry.n - 1] for entry in chunk}
    for proposal in proposals.memories:
        cited = [shown[n] for n in proposal.lines if n in shown]
        yield Candidate(
            text=proposal.text,
            message_ids=tuple(i for line in cited for i in line.message_ids),
            kind=proposal.kind,
            scope=proposal.scope,
            tech=tuple(proposal.tech),
            priority=Priority(proposal.priority),
        )


def batch_entries(batch: JudgeBatch) -> dict[str, object]:
    entries = [_entry(n, memory, batch) for n, memory in enumerate(batch.shown.values(), start=1)]
    return {"judge": entries[: len(batch.memories)], "context": entries[len(batch.memories) :]}


def _entry(n: int, memory: Memory, batch: JudgeBatch) -> dict[str, object]:
    # A newcomer's date may be the time of this run, which would make every rerun a new request.
    new = memory.id in batch.new
    entry = {
        "n": n,
        "text": memory.text,
        "date": None if new else memory.created_at.date(),
        "project": memory.project,
        "scope": memory.scope,
        "priority": memory.priority,
        "new": new,
        "protected": memory.protected,
        "disputed": memory.id in batch.disputed,
    }
    return {name: value for name, value in entry.items() if value}


def judgement_of(answer: ModelAnswer[Decisions], batch: JudgeBatch) -> Judgement:
    """A number that names no entry becomes an id that names no memory, which the guards refuse."""
    ids: dict[int | None, str] = {
        n: memory.id for n, memory in enumerate(batch.shown.values(), start=1)
    }
    verdicts = [
        Verdict(
            memory_id=ids.get(decision.n),
            reason=decision.reason,
            action=Action(decision.action),
            other_id=ids.get(decision.other),
            text=decision.text or None,
            scope=decision.scope,
            priority=decision.priority and Priority(decision.priority),
            project=decision.project or None,
            basis=answer.request,
        )
        for decision in answer.reply.verdicts
    ]
    promotions = [
        Promotion(
            memory_ids=tuple(ids.get(n, "") for n in general.entries),
            reason=general.reason,
            text=general.text,
            tech=tuple(general.tech),
            basis=answer.request,
        )
        for general in answer.reply.promotions
    ]
    return Judgement(key=batch.key, verdicts=tuple(verdicts), promotions=tuple(promotions))
