"""Finding the messages that a corpus learnt from, in its sources or its kept transcripts."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from memtend.errors import InputError
from memtend.pipeline.extract.intake import as_a_model_sees
from memtend.pipeline.extract.reading import Selection, extract
from memtend.pipeline.runs.run import Run
from memtend.rules.tracking import KnownConversations
from memtend.schemas.intake import ConversationStatus, TrackedConversation
from memtend.schemas.rebuild import LearntConversation
from memtend.schemas.summary import Transcript
from memtend.store.database import Transaction
from memtend.store.tables import conversations, kept_transcripts, rebuilds


@dataclass
class Reread:
    """Conversations by their keys."""

    in_sources: set[str] = field(default_factory=set)
    in_transcripts: set[str] = field(default_factory=set)
    # What this reading called those in the sources. One that has grown gets another key.
    copies: set[str] = field(default_factory=set)
    # By their ids.
    missing: list[str | None] = field(default_factory=list)


def read_again(run: Run, selection: Selection) -> Reread:
    """Those that are found are then due in the scratch copy, as far as they were learnt from."""
    name, size, found = run.corpus.name, run.policy.intake.batch_size, Reread()
    with run.store.write() as tx:
        learnt = rebuilds.learnt_conversations(tx, name)
        rebuilds.forget_reading(tx, name)
    if not learnt:
        raise InputError(f"{name} has learnt from no conversation, so there is nothing to rebuild.")
    # An older copy in the sources must not replace a kept transcript.
    keeping_none = run.policy.but(forgetting=run.policy.forgetting.but(transcript_days=False))
    extract(replace(run, policy=keeping_none), replace(selection, since=None, redo=None))

    for start in range(0, len(learnt), size):
        _make_due(run, learnt[start : start + size], found)
    if len(found.missing) == len(learnt):
        causes = " ".join(run.report.findings)
        raise InputError(
            f"None of the {len(learnt):,} conversations of {name} can be read again. Name the "
            "files that it learnt from, with the same options, or list them in `sources`. What "
            f"agents hand over is kept only if forgetting.transcript_days is set. {causes}".strip()
        )
    return found


def _make_due(run: Run, page: Sequence[LearntConversation], found: Reread) -> None:
    with run.store.read() as tx:
        copies = _copies_of(tx, run.corpus.name, page)
        read = conversations.transcripts_by_key(tx, list(copies.values()))
        kept = kept_transcripts.by_key(tx, [each.key for each in page])
    due = []
    for each in page:
        if (copy := copies.get(each.key)) and copy.key in read:
            found.in_sources.add(each.key)
            found.copies.add(copy.key)
            due.append(_as_first_learnt(each, read[copy.key]))
        elif (whole := kept.get(each.key)) and len(whole.conversation.messages) >= each.watermark:
            found.in_transcripts.add(each.key)
            due.append(_as_first_learnt(each, _under_present_policy(run, whole)))
        else:
            found.missing.append(each.id)
    with run.store.write() as tx:
        conversations.save(tx, [conversation for conversation, _ in due], run.id)
        conversations.save_transcripts(tx, run.corpus.name, [said for _, said in due])


def _copies_of(
    tx: Transaction, name: str, page: Sequence[LearntConversation]
) -> dict[str, TrackedConversation]:
    """Each copy starts with the same messages in the same order, so citations still fit it."""
    chains = {each.key: each.chain[: each.watermark] for each in page}
    known = KnownConversations(conversations.related(tx, name, chains.values()))
    # The chain of one that is made of rows depends on how they were split between runs.
    by_id = defaultdict(list)
    for copy in conversations.in_pieces(tx, name, {_id_hash(each) for each in page if each.marks}):
        by_id[_id_hash(copy), copy.subject_hash].append(copy)

    copies = {}
    for each in page:
        marks = each.marks[: each.watermark]
        namesakes = by_id[_id_hash(each), each.subject_hash] if marks else []
        by_marks = next((one for one in namesakes if one.marks[: len(marks)] == marks), None)
        copy_of_it = known.containing(chains[each.key]) or by_marks
        if copy_of_it and len(copy_of_it.chain) >= each.watermark:
            copies[each.key] = copy_of_it
    return copies


def _id_hash(conversation: TrackedConversation) -> str:
    return conversation.key.partition("-")[0]


def _under_present_policy(run: Run, kept: Transcript) -> Transcript:
    again = as_a_model_sees(kept.conversation, run.redactor)
    project = run.policy.learning.project_named(again.conversation.project)
    said = kept.conversation.but(messages=again.conversation.messages, project=project)
    return kept.but(conversation=said, removed=kept.removed | again.removed)


def _as_first_learnt(
    learnt: LearntConversation, whole: Transcript
) -> tuple[TrackedConversation, Transcript]:
    due = learnt.but(
        chain=learnt.chain[: learnt.watermark],
        marks=learnt.marks[: learnt.watermark],
        watermark=0,
        status=ConversationStatus.WAITING,
        reason="the rebuild ended before its turn",
        due_at=min(learnt.due_at, learnt.learnt_at),
    )
    said = whole.conversation
    said = said.but(id=learnt.id, messages=said.messages[: learnt.watermark])
    return due, whole.but(key=learnt.key, conversation=said, learnt_at=learnt.learnt_at)
