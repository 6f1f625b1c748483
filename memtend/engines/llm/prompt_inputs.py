"""What the model is shown at each stage, and how its answers map back to ids."""

from collections.abc import Iterator, Sequence
from datetime import date

from memtend.engines.llm.chunking import Chunk, NumberedText, as_shown, day_shown
from memtend.engines.llm.questions import ModelAnswer, Question
from memtend.engines.llm.replies import Decision, Decisions, Notes, Proposals
from memtend.schemas.memory import Memory, Priority, RequestToForget
from memtend.schemas.policy import Learning, Policy, Privacy
from memtend.schemas.summary import Candidate, Summary, SummaryLine, Transcript
from memtend.schemas.verdict import Action, JudgeBatch, Judgement, Promotion, Verdict

_KEY_DIGITS = 4
_KEPT = "The model found nothing to change."


def to_summarize(chunk: Chunk, privacy: Privacy, learning: Learning) -> Question[Notes]:
    settings = _wishes(learning) | {"trusted_roles": learning.trusted_roles}
    return Question(f"summarize_{privacy}", Notes, settings, {"messages": as_shown(chunk)})


def to_curate(
    chunk: Chunk, limit: int, privacy: Privacy, learning: Learning
) -> Question[Proposals]:
    settings = _wishes(learning) | {"corpus": privacy, "limit": limit}
    return Question("curate", Proposals, settings, {"notes": as_shown(chunk)})


def to_judge(batch: JudgeBatch, policy: Policy) -> Question[Decisions]:
    projects = policy.consolidation.promotion_projects
    settings = _wishes(policy.learning) | {"promotion_projects": projects}
    entries = [_entry(n, memory, batch) for n, memory in enumerate(batch.shown.values(), start=1)]
    material = {"judge": entries[: len(batch.memories)], "context": entries[len(batch.memories) :]}
    return Question("judge", Decisions, settings, material)


def _wishes(learning: Learning) -> dict[str, object]:
    return learning.model_dump(include={"language", "guidance"}, exclude_none=True)


def note_entries(summary: Summary) -> Iterator[NumberedText]:
    for n, line in enumerate(summary.lines, start=1):
        yield NumberedText(n, line.text, {"date": day_shown(line.said_at)} if line.said_at else {})


def lines_of(notes: Notes, chunk: Chunk, transcript: Transcript) -> Iterator[SummaryLine]:
    """A line that cites no message of its chunk has no evidence, and is dropped."""
    shown = {entry.n: transcript.conversation.messages[entry.n - 1] for entry in chunk}
    for note in notes.lines:
        cited = [shown[n] for n in note.messages if n in shown]
        if cited and note.text:
            yield SummaryLine(
                text=note.text,
                message_ids=tuple(message.id for message in cited),
                said_at=next((message.timestamp for message in cited if message.timestamp), None),
            )


def candidates_of(proposals: Proposals, chunk: Chunk, summary: Summary) -> Iterator[Candidate]:
    shown = {entry.n: summary.lines[entry.n - 1] for entry in chunk}

    def candidate(text: str | None, lines: Sequence[int]) -> Candidate:
        notes = [shown[n] for n in dict.fromkeys(lines) if n in shown]
        return Candidate(
            text=text or " ".join(note.text for note in notes),
            message_ids=tuple(i for note in notes for i in note.message_ids),
            place=min(lines, default=0),
        )

    for request in proposals.forget:
        yield candidate(request.text, request.lines).but(forgets=True)
    for proposal in proposals.memories:
        yield candidate(proposal.text, proposal.lines).but(
            happened_on=date.fromisoformat(proposal.day) if proposal.day else None,
            kind=proposal.kind,
            scope=proposal.scope,
            tech=tuple(proposal.tech),
            priority=Priority(proposal.priority),
        )


def _entry(n: int, memory: Memory, batch: JudgeBatch) -> dict[str, object]:
    new = memory.id in batch.new
    # An undated newcomer has the time of this run, which would make every rerun a new request.
    is_dated = not new or memory.created_at != memory.renewed_at
    entry = {
        "n": n,
        "text": memory.text,
        "date": is_dated and day_shown(memory.created_at),
        "ended": memory.valid_to and memory.valid_to.date(),
        # The same in every request, so that two duplicates do not each give way to the other.
        "key": memory.id[:_KEY_DIGITS],
        "request": isinstance(memory, RequestToForget),
        "project": memory.project,
        "scope": memory.scope,
        "priority": memory.priority,
        "new": new,
        "protected": memory.protected,
        "disputed": memory.id in batch.disputed,
    }
    return {name: value for name, value in entry.items() if value}


def _others(decision: Decision) -> Sequence[int | None]:
    if not decision.others:
        return [None]
    return decision.others if Action(decision.action).may_repeat else decision.others[:1]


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
            other_id=ids.get(other),
            text=decision.text or None,
            scope=decision.scope,
            priority=decision.priority and Priority(decision.priority),
            project=decision.project or None,
            basis=answer.request,
        )
        for decision in answer.reply.verdicts
        for other in _others(decision)
    ]
    decided = {verdict.memory_id for verdict in verdicts}
    verdicts += [
        Verdict(memory_id=memory.id, action=Action.KEEP, reason=_KEPT, basis=answer.request)
        for memory in batch.memories
        if memory.id not in decided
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
