"""Claim: taking the next batch of what is due, oldest first."""

from datetime import timedelta

from memtend.pipeline.apply import blocked_by_held_plan
from memtend.pipeline.runs.run import Run
from memtend.rules.corpus_gates import require_enabled
from memtend.rules.schedule import next_batch_size
from memtend.schemas.counts import Claimed
from memtend.schemas.intake import TrackedConversation
from memtend.schemas.run import Pass, RunStatus
from memtend.schemas.summary import Transcript
from memtend.store.tables import batches, claims, conversations, corpora, memories

# Large, so that the loss guard weighs an ordinary pass whole, but bounded, so a plan fits memory.
_MEMORIES_A_PLAN = 5000


def claim(run: Run, limit: int | None) -> Claimed | None:
    """Conversations, up to `limit` in the whole run. Suggestions alone make an empty batch."""
    name = run.corpus.name
    with run.store.write(published=False) as tx:
        require_enabled(corpora.get(tx, name))
        earlier, done = batches.claimed_so_far(tx, run.id)
        due = claims.count_free(tx, name)
        left = min(due, limit - done) if limit else due
        size = next_batch_size(left, run.policy.intake.batch_size, overlapping=run.overlaps)
        claimed = claims.claim(tx, name, size, earlier + 1)
        if not claimed and (earlier or not memories.suggested(tx, name)):
            return None
        submitted = claims.submitted_messages(tx, name)
        said = [
            _as_far_as(submitted.get(tracked.key), tracked, transcript)
            for tracked, transcript in zip(
                claimed, conversations.transcripts(tx, claimed), strict=True
            )
        ]
        batch = batches.begin(
            tx,
            run.id,
            name,
            conversations=[tracked for tracked, _ in said],
            transcripts={transcript.key: transcript for _, transcript in said},
        )
    return Claimed(**dict(batch.id), conversations=len(claimed), done=done, total=done + left)


def _as_far_as(
    length: int | None, tracked: TrackedConversation, transcript: Transcript
) -> tuple[TrackedConversation, Transcript]:
    """One that grew at the provider is finished as it was sent, or it would be paid for again."""
    if length is None:
        return tracked, transcript
    said = transcript.conversation
    sent = said.but(messages=said.messages[: length - tracked.watermark])
    return tracked.but(chain=tracked.chain[:length]), transcript.but(conversation=sent)


def claim_stored(run: Run, revisit: bool, everything: bool = False) -> Claimed | None:
    """New and changed memories. The longest unreviewed ride along, and go alone on `revisit`."""
    if run.report.status is RunStatus.HELD or blocked_by_held_plan(run, [Pass.CONSOLIDATE]):
        return None
    rule, name = run.policy.consolidation, run.corpus.name
    with run.store.write(published=False) as tx:
        require_enabled(corpora.get(tx, name))
        tried = batches.memories_judged(tx, run.id)
        if everything and not tried:
            # So a pass that stops half way is finished by any later one.
            memories.mark_all_unjudged(tx, name)
        due, waiting = memories.next_to_judge(tx, name, _MEMORIES_A_PLAN, without=tried)
        if (due or revisit) and not tried:
            long_ago = tx.now - timedelta(days=rule.revisit_days)
            due += memories.judged_before(tx, name, long_ago, rule.batch_size)
        if not due:
            return None
        batch = batches.begin(tx, run.id, name, memory_ids=due)
    done = len(tried)
    return Claimed(**dict(batch.id), memories=len(due), done=done, total=done + waiting)


def has_remembered(run: Run) -> bool:
    with run.store.read() as tx:
        return not run.is_rebuild and bool(memories.remembered(tx, run.corpus.name, limit=1))


def claim_remembered(run: Run) -> Claimed | None:
    """Agents' memories were served unjudged, so they do not wait for a consolidation."""
    if run.report.status is RunStatus.HELD or blocked_by_held_plan(run, [Pass.CURATE]):
        return None
    with run.store.write(published=False) as tx:
        if not (due := memories.remembered(tx, run.corpus.name, _MEMORIES_A_PLAN)):
            return None
        batch = batches.begin(tx, run.id, run.corpus.name, memory_ids=due)
    return Claimed(**dict(batch.id), memories=len(due), done=0, total=len(due))


def end_waiting_of_undated(run: Run) -> None:
    """Whoever starts a run by hand wants what they have just handed over to be learnt."""
    with run.store.write(published=False) as tx:
        conversations.make_undated_due(tx, run.corpus.name)
