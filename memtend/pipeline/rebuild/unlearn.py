"""Unlearn: making a scratch copy as if what can be read again had never been learnt from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from memtend.errors import InputError
from memtend.pipeline.extract.intake import as_a_model_sees
from memtend.pipeline.extract.reading import Selection, extract
from memtend.pipeline.runs.run import Run
from memtend.rules.rebuilding.staying import Decisions, staying
from memtend.schemas.counts import Unlearnt
from memtend.schemas.intake import ConversationStatus, Redo, TrackedConversation
from memtend.schemas.memory import Memory, new_id
from memtend.schemas.plan import Change, Operation, Step
from memtend.schemas.rebuild import Coverage, LearntConversation, Stay, Unread
from memtend.schemas.summary import Transcript
from memtend.store.apply import apply
from memtend.store.database import Transaction
from memtend.store.tables import conversations, kept_transcripts, memories, rebuilds
from memtend.store.tables.reviews import Dismissed

_NOT_FOUND = "it is not in the sources as it was first read, and no transcript is kept"


def unlearn(run: Run, selection: Selection) -> Unlearnt:
    """Only messages that were learnt from are due afterwards, so applying moves no watermark."""
    assert run.is_dry, "a rebuild works on a scratch copy"
    name, size = run.corpus.name, run.policy.intake.batch_size
    with run.store.write() as tx:
        learnt = rebuilds.learnt_conversations(tx, name)
        rebuilds.clear_work_in_hand(tx, name)
    if not learnt:
        raise InputError(f"{name} has learnt from no conversation, so there is nothing to rebuild.")
    extract(run, replace(selection, redo=Redo.ALL))

    read, kept = set[str](), set[str]()
    for start in range(0, len(learnt), size):
        in_sources, in_transcripts = _make_due(run, learnt[start : start + size])
        read.update(in_sources)
        kept.update(in_transcripts)
    if not (readable := read | kept):
        raise InputError(
            f"None of the {len(learnt):,} conversations of {name} can be read again. Name the "
            "files that it learnt from, with the same options, or list them in `sources`. What "
            "agents hand over is kept only if forgetting.transcript_days is set."
        )

    with run.store.write() as tx:
        others = rebuilds.narrow_to(tx, name, readable)
        removed, stays = _remove_memories(run, tx, readable)
    coverage = Coverage(
        from_sources=len(read),
        from_transcripts=len(kept),
        new=len(set(others) - {each.key for each in learnt}),
        unread=tuple(Unread(id=c.id, reason=_NOT_FOUND) for c in learnt if c.key not in readable),
        staying=dict(Counter(stays.values())),
    )
    run.report.note_coverage(coverage)
    return Unlearnt(conversations=len(readable), unread=len(coverage.unread), memories=removed)


def decisions_in(tx: Transaction, name: str) -> Decisions:
    return Decisions(rebuilds.touched_by_people(tx, name), Dismissed(tx, name))


def _make_due(run: Run, page: Sequence[LearntConversation]) -> tuple[list[str], list[str]]:
    """The keys of those that the sources had, and of those that only a kept transcript has."""
    with run.store.read() as tx:
        tracked = conversations.by_key(tx, (each.key for each in page))
        again = [each for each in tracked.values() if _was_read_again(each)]
        read = {each.key: each for each in conversations.transcripts(tx, again)}
        kept = kept_transcripts.by_key(tx, tracked.keys() - read.keys())
    whole = read | {key: _under_present_policy(run, each) for key, each in kept.items()}
    due = [
        _as_first_learnt(each, tracked[each.key], whole[each.key])
        for each in page
        if each.key in whole and len(whole[each.key].conversation.messages) >= each.watermark
    ]
    with run.store.write() as tx:
        conversations.save(tx, [conversation for conversation, _ in due], run.id)
        conversations.save_transcripts(tx, run.corpus.name, [said for _, said in due])
    keys = [conversation.key for conversation, _ in due]
    return [key for key in keys if key in read], [key for key in keys if key in kept]


def _was_read_again(tracked: TrackedConversation) -> bool:
    return tracked.status is ConversationStatus.WAITING and not tracked.watermark


def _under_present_policy(run: Run, kept: Transcript) -> Transcript:
    again = as_a_model_sees(kept.conversation, run.redactor)
    project = run.policy.learning.project_named(again.conversation.project)
    said = kept.conversation.but(messages=again.conversation.messages, project=project)
    return kept.but(conversation=said, removed=kept.removed | again.removed)


def _as_first_learnt(
    learnt: LearntConversation, tracked: TrackedConversation, whole: Transcript
) -> tuple[TrackedConversation, Transcript]:
    said = whole.conversation
    due = tracked.but(
        chain=tracked.chain[: learnt.watermark],
        watermark=0,
        status=ConversationStatus.WAITING,
        reason="the rebuild ended before its turn",
        due_at=min(learnt.due_at, learnt.learnt_at),
    )
    messages = said.messages[: learnt.watermark]
    return due, whole.but(conversation=said.but(messages=messages), learnt_at=learnt.learnt_at)


def _remove_memories(run: Run, tx: Transaction, readable: set[str]) -> tuple[int, dict[str, Stay]]:
    name, guard = run.corpus.name, run.policy.loss_guard
    # Suggestions wait for a real run. They go under another id, which compare does not look at.
    suggestions = tuple(map(_removal, memories.suggested(tx, name)))
    apply(tx, run.plan().but(run_id=new_id(), steps=suggestions), guard, approved=True)

    stored, decisions = memories.of_corpus(tx, name), decisions_in(tx, name)
    stays = staying(stored, decisions, set(memories.disputed(tx, name)), readable)
    removals = [_removal(memory) for memory in stored if memory.id not in stays]
    closing = Step(dismisses=tuple(decisions.closed_messages(stored)))
    apply(tx, run.plan().but(steps=(*removals, closing)), guard, approved=True)
    return len(removals), stays


def _removal(memory: Memory) -> Step:
    change = Change(operation=Operation.DELETE, before=memory, reason="To be learnt again.")
    return Step(changes=(change,))
