"""Taking conversations in. Raw text stops here: only what is redacted is stored."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from typing import Literal

from memtend.pipeline.extract.pieces import Addition, Beginnings
from memtend.privacy.metadata import redacted_id, with_redacted_metadata
from memtend.privacy.own_labels import redacted_metadata
from memtend.privacy.redactor import Redacted, Redactor, redactor_for
from memtend.recall.agents_md import without_exports
from memtend.recall.block import strip_blocks
from memtend.rules import tracking
from memtend.rules.corpus_gates import require_enabled
from memtend.schemas.conversation import Conversation, ConversationPiece, Role
from memtend.schemas.corpus import Corpus
from memtend.schemas.intake import ConversationStatus, Redo, TrackedConversation
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.run import Reading
from memtend.schemas.summary import Transcript
from memtend.store.database import Store, Transaction
from memtend.store.tables import conversations, corpora, kept_transcripts
from memtend.store.tables.tombstones import Tombstones

# Bounds both the text in memory and the time for which the store is locked.
_GROUP_CHARS = 8_000_000
_GROUP_CONVERSATIONS = 2000

_Fate = Literal["taken", "unchanged", "kept_out", "postponed"]
Progress = Callable[[Transaction], None]


def as_a_model_sees(conversation: Conversation, redactor: Redactor) -> Redacted:
    """Recalled memory that comes back in a transcript is removed, or it would confirm itself."""
    messages = tuple(
        message if text == message.content else message.but(content=text)
        for message in conversation.messages
        for text in [without_exports(strip_blocks(message.content))]
    )
    return redactor.conversation(
        with_redacted_metadata(conversation.but(messages=messages), redactor)
    )


@dataclass
class _Arrival:
    conversation: Conversation
    chain: tuple[int, ...]
    # Only a piece has them.
    marks: tuple[int, ...]
    redacted: Redacted | None = None
    fate: _Fate = "unchanged"
    addition: Addition | None = None


class ConversationIntake:
    """`live` is for an agent's hand-over, where a conversation without times is from just now."""

    def __init__(
        self,
        store: Store,
        corpus: Corpus,
        policy: Policy,
        *,
        run_id: str | None = None,
        redo: Redo | None = None,
        live: bool = False,
    ) -> None:
        self._store, self._home, self._corpus, self._policy = store, store.home, corpus, policy
        self._run_id, self._redo, self._live = run_id, redo, live
        self._is_personal = corpus.privacy is Privacy.PERSONAL
        self._redactor = redactor_for(store.home, corpus, policy)

    def take(self, incoming: Iterable[Conversation], then: Progress | None = None) -> Reading:
        """`then` records how far the source has been read, in the last group's transaction."""
        counts = Counter[_Fate]()
        for group, is_last in _groups(incoming):
            counts.update(arrival.fate for arrival in self._take(group, then if is_last else None))
        return _reading(counts)

    def take_each(self, handovers: Sequence[Sequence[Conversation]]) -> list[Reading]:
        """Several callers' conversations share transactions. Each must have messages."""
        groups = _groups(conversation for each in handovers for conversation in each)
        fates = iter([arrival.fate for group, _ in groups for arrival in self._take(group)])
        return [_reading(Counter(islice(fates, len(each)))) for each in handovers]

    def _take(self, group: Sequence[Conversation], then: Progress | None = None) -> list[_Arrival]:
        key = self._home.key
        arrivals = [
            _Arrival(
                c,
                tracking.chain_of(c, key),
                tracking.marks_of(c, key) if isinstance(c, ConversationPiece) else (),
            )
            for c in group
        ]
        unsettled = arrivals
        while unsettled := self._store_what_is_new(unsettled, then):
            pass
        return arrivals

    def _store_what_is_new(
        self, arrivals: Sequence[_Arrival], then: Progress | None
    ) -> list[_Arrival]:
        """Returns the pieces that must wait until another of their conversation is stored."""
        news = []
        # Sorted out twice, so that redaction, the slow part, needs no lock.
        if arrivals:
            with self._store.read() as tx:
                news = self._sort_out(tx, arrivals)
        for arrival, tracked in news:
            self._transcript(arrival, tracked)
        if not news and not then:
            return []
        with self._store.write(published=bool(news)) as tx:
            if news:
                self._save(tx, self._sort_out(tx, arrivals))
            postponed = [arrival for arrival in arrivals if arrival.fate == "postponed"]
            if then and not postponed:
                then(tx)
        return postponed

    def _sort_out(
        self, tx: Transaction, arrivals: Sequence[_Arrival]
    ) -> list[tuple[_Arrival, TrackedConversation]]:
        """Settle each one's fate, and return what is new or has grown."""
        name = self._corpus.name
        require_enabled(corpora.get(tx, name))
        known = tracking.KnownConversations(
            conversations.related(tx, name, [a.chain for a in arrivals])
        )
        unknown = (a.conversation for a in arrivals if not known.containing(a.chain))
        beginnings = Beginnings(
            tx, name, [each for each in unknown if isinstance(each, ConversationPiece)]
        )
        tombstones = Tombstones(tx, name)
        # A piece that names no one may still be of a person who was erased.
        nameless = [mark for a in arrivals if not a.conversation.subject for mark in a.marks]
        erased_marks = conversations.erased_marks(tx, name, nameless)
        news = {}
        for arrival in arrivals:
            said, arrival.addition = arrival.conversation, None
            whole = known.containing(arrival.chain)
            earlier = whole or known.continued_by(arrival.chain)
            is_erased = self._is_erased(said, earlier, tombstones, tx.now) or (
                not said.subject and not erased_marks.isdisjoint(arrival.marks)
            )
            arrival.fate = "kept_out" if is_erased else "unchanged"
            if is_erased:
                continue
            piece = said if isinstance(said, ConversationPiece) and not earlier else None
            if piece and (earlier := beginnings.of(piece, arrival.marks)):
                if earlier.key in news:
                    arrival.fate = "postponed"
                    continue
                again = self._redo is Redo.ALL
                if not again and set(arrival.marks) <= set(earlier.marks):
                    continue
                arrival.addition = beginnings.addition(earlier, piece, arrival.marks, again=again)
            tracked = self._tracked(arrival, earlier, tx.now)
            if not whole or self._deserves_another_look(whole, tracked):
                known.add(tracked)
                news[tracked.key] = (arrival, tracked)
        for arrival, _ in news.values():
            arrival.fate = "taken"
        return list(news.values())

    def _is_erased(
        self,
        said: Conversation,
        earlier: TrackedConversation | None,
        tombstones: Tombstones,
        now: datetime,
    ) -> bool:
        began = next(iter(said.times), now if self._live else None)
        traces = (
            self._home.subject_hash(said.subject),
            said.id and self._home.conversation_hash(said.id),
        )
        was_erased = earlier is not None and earlier.status is ConversationStatus.ERASED
        return was_erased or any(tombstones.cover(trace, began) for trace in traces)

    def _deserves_another_look(
        self, stored: TrackedConversation, read: TrackedConversation
    ) -> bool:
        if len(read.chain) < len(stored.chain):
            return False
        if stored.status is ConversationStatus.SKIPPED:
            return read.status is not ConversationStatus.SKIPPED
        failed = stored.status is ConversationStatus.FAILED
        return self._redo is Redo.ALL or (self._redo is Redo.FAILED and failed)

    def _tracked(
        self, arrival: _Arrival, earlier: TrackedConversation | None, now: datetime
    ) -> TrackedConversation:
        said, chain, home = arrival.conversation, arrival.chain, self._home
        due_at = tracking.due_at(said, self._policy.intake, now, is_live=self._live)
        status, reason = tracking.status_of(said.messages, self._policy.intake, idle=due_at <= now)
        given_id = said.id or home.keyed("id", str(chain[-1]))
        suffix = home.keyed("key", f"{self._corpus.name} {chain[-1]}")[:12]
        resumes = earlier and self._redo is not Redo.ALL
        marks = tuple(dict.fromkeys((*(earlier.marks if earlier else ()), *arrival.marks)))
        tracked = TrackedConversation(
            key=earlier.key if earlier else f"{home.conversation_hash(given_id)}-{suffix}",
            corpus=self._corpus.name,
            id=earlier.id if earlier else redacted_id(given_id, self._redactor),
            subject_hash=home.subject_hash(said.subject),
            chain=chain,
            tip=tracking.tip_of(said, chain, idle=due_at <= now),
            marks=marks,
            subject=said.subject if marks and self._is_personal else None,
            watermark=min(earlier.watermark, len(chain) - 1) if earlier and resumes else 0,
            status=status,
            reason=reason,
            last_message_at=max(said.times, default=None),
            due_at=due_at,
        )
        speaks = said.subject and any(message.role is Role.USER for message in said.messages)
        if earlier and earlier.subject_hash and arrival.marks and not speaks:
            tracked = tracked.but(subject_hash=earlier.subject_hash, subject=earlier.subject)
        if arrival.addition:
            return arrival.addition.tracked(tracked, self._policy.intake, home.key, now)
        return tracked

    def _transcript(self, arrival: _Arrival, tracked: TrackedConversation) -> Transcript | None:
        # A piece that is too short is kept, as the rest may come without it.
        if tracked.status is not ConversationStatus.WAITING and not tracked.marks:
            return None
        # The whole is redacted, since a name from the opening must go from the new messages too.
        arrival.redacted = arrival.redacted or as_a_model_sees(arrival.conversation, self._redactor)
        said, addition = arrival.redacted.conversation, arrival.addition
        waiting = addition.waiting if addition else None
        uncurated = said.messages[tracked.watermark :]
        messages = addition.messages(said.messages) if addition else uncurated
        project = self._policy.learning.project_named(said.project)
        return Transcript(
            key=tracked.key,
            subject_hash=tracked.subject_hash,
            removed=arrival.redacted.removed | (waiting.removed if waiting else frozenset()),
            conversation=Conversation(
                id=tracked.id,
                subject=(tracked.subject or said.subject) if self._is_personal else None,
                project=project or (waiting.conversation.project if waiting else None),
                messages=messages,
                metadata=redacted_metadata(said.metadata, self._redactor, said.subject),
            ),
        )

    def _save(self, tx: Transaction, news: Sequence[tuple[_Arrival, TrackedConversation]]) -> None:
        conversations.save(tx, [tracked for _, tracked in news], self._run_id)
        transcripts = [transcript for new in news if (transcript := self._transcript(*new))]
        conversations.save_transcripts(tx, self._corpus.name, transcripts)
        if self._policy.forgetting.transcript_days:
            parts = [
                (start, part)
                for new, tracked in news
                for start in [tracked.watermark if new.addition else 0]
                if (part := self._transcript(new, tracked.but(watermark=start)))
            ]
            kept_transcripts.save(tx, self._corpus.name, parts)


def _reading(counts: Counter[_Fate]) -> Reading:
    return Reading(read=counts.total(), unchanged=counts["unchanged"], kept_out=counts["kept_out"])


def _groups(incoming: Iterable[Conversation]) -> Iterator[tuple[list[Conversation], bool]]:
    """Each with whether it is the last, which may be empty."""
    group: list[Conversation] = []
    chars = 0
    for conversation in incoming:
        if chars >= _GROUP_CHARS or len(group) >= _GROUP_CONVERSATIONS:
            yield group, False
            group, chars = [], 0
        if conversation.messages:
            group.append(conversation)
            chars += sum(len(message.content) for message in conversation.messages)
    yield group, True
