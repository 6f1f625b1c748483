"""Learning from conversations in the caller's process: a flow's stages, without Prefect."""

from collections.abc import Sequence

from memtend.actions.submit import submit_all
from memtend.errors import InputError
from memtend.home import Home
from memtend.pipeline.apply import apply
from memtend.pipeline.curate import curate
from memtend.pipeline.judge.candidates import judge
from memtend.pipeline.runs import lifecycle
from memtend.pipeline.runs.run import Resources, Run
from memtend.pipeline.summarize import summarize
from memtend.rules import tracking
from memtend.schemas.conversation import Conversation
from memtend.schemas.intake import ConversationStatus, TrackedConversation
from memtend.schemas.live import Learnt, StoredMemory
from memtend.schemas.memory import Memory
from memtend.schemas.plan import AuditEntry
from memtend.store.database import Store, Transaction
from memtend.store.tables import audit, batches, conversations

FLOW = "learn_now"
# A backfill may hold the corpus for hours, and a caller is waiting.
_WAIT_SECONDS = 60


def learn_now(home: Home, name: str, said: Sequence[Conversation]) -> Learnt:
    """They are stored first, so whatever is not learnt here waits for the next run."""
    policy, resources = home.policy(name), Resources()
    if policy.model.name and policy.model.api_key_block and not resources.api_key:
        raise InputError(
            "`learn_now` runs without Prefect, so it cannot read `model.api_key_block`. Give this "
            "process the key as OPENAI_API_KEY."
        )
    at_once = policy.but(intake=policy.intake.but(idle_minutes=0, min_messages=1))
    [reading] = submit_all(home, name, [said], at_once)
    chains = [tracking.chain_of(conversation, home.key) for conversation in said]
    with Store(home).read() as tx:
        if not _waiting(tx, name, chains):
            return Learnt(**dict(reading))

    with lifecycle.running(
        home,
        name,
        FLOW,
        approved=False,
        dry=False,
        prefect_run_id=None,
        resources=lambda *_: resources,
        wait=_WAIT_SECONDS,
    ) as run:
        with lifecycle.until_spend_cap(run):
            _learn(run, chains)
        with run.store.read() as tx:
            entries = audit.of_run(tx, run.id)
    findings = run.report.summary.findings
    return Learnt(**dict(reading), **_sorted_out(entries), run_id=run.id, findings=findings)


def _learn(run: Run, chains: Sequence[Sequence[int]]) -> None:
    name, tried = run.corpus.name, set[str]()
    while True:
        with lifecycle.unless_overtaken(run):
            with run.store.write(published=False) as tx:
                left = [each for each in _waiting(tx, name, chains) if each.key not in tried]
                if not (taken := left[: run.policy.intake.batch_size]):
                    return
                transcripts = {each.key: each for each in conversations.transcripts(tx, taken)}
                batch = batches.begin(
                    tx, run.id, name, conversations=taken, transcripts=transcripts
                )
            for stage in (summarize, curate, judge, apply):
                stage(run, batch.id)
            tried.update(transcripts)


def _waiting(
    tx: Transaction, name: str, chains: Sequence[Sequence[int]]
) -> list[TrackedConversation]:
    known = tracking.KnownConversations(conversations.related(tx, name, chains))
    found = {each.key: each for each in map(known.containing, chains) if each}
    waiting = (each for each in found.values() if each.status is ConversationStatus.WAITING)
    return sorted(waiting, key=lambda each: each.last_message_at or each.due_at)


def _sorted_out(entries: Sequence[AuditEntry]) -> dict[str, tuple[StoredMemory, ...]]:
    """By how each memory was before the run, and how it is now."""
    before = {entry.memory_id: entry.before for entry in reversed(entries)}
    after = {entry.memory_id: entry.after for entry in entries}
    fates: dict[str, list[Memory]] = {"added": [], "changed": [], "ended": [], "removed": []}
    for memory_id, new in after.items():
        if not (old := before[memory_id]):
            fates["added"] += filter(None, [new])
        elif not new:
            fates["removed"].append(old)
        else:
            fates["ended" if new.valid_to and not old.valid_to else "changed"].append(new)
    return {fate: tuple(map(StoredMemory.of, found)) for fate, found in fates.items()}
