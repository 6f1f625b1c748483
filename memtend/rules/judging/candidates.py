"""Which candidates may go on to be judged, and the memories that they would be."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time

from memtend.rules import marks
from memtend.rules.merging import joined, wording
from memtend.schemas.base import in_utc
from memtend.schemas.conversation import Conversation, Message, Role
from memtend.schemas.memory import (
    MAX_MEMORY_CHARS,
    SHORT_ID_DIGITS,
    Citation,
    Memory,
    Priority,
    RequestToForget,
    Scope,
)
from memtend.schemas.plan import StoredSighting
from memtend.schemas.policy import Learning, Privacy
from memtend.schemas.summary import Candidate, Candidates, Transcript
from memtend.schemas.verdict import Action, Refusal, Ruling, Verdict
from memtend.text.passages import passages_behind

# Enough to tell apart the passages of one memory, which are all that are compared.
_PASSAGE_DIGITS = 8


def allowance(conversation: Conversation, privacy: Privacy, learning: Learning) -> int:
    if privacy is Privacy.SHARED:
        return learning.max_candidates
    spoken = (m for m in conversation.messages if m.role in (Role.USER, Role.ASSISTANT))
    length = sum(len(message.content) for message in spoken)
    return learning.max_candidates + length // learning.chars_per_extra_candidate


def citation_of(transcript: Transcript, message_ids: Iterable[str]) -> Citation:
    return Citation(
        conversation_key=transcript.key,
        conversation_id=transcript.conversation.id,
        message_ids=tuple(dict.fromkeys(message_ids)),
        subject_hash=transcript.subject_hash,
    )


def without_flawed(
    found: Candidates, said: Conversation, learning: Learning, is_private: Callable[[str], bool]
) -> Candidates:
    """Turn away what is no statement, rests on no trusted message or holds a private string."""
    trusted = {message.id for message in said.messages if message.role in learning.trusted_roles}

    def flaw(candidate: Candidate) -> Refusal | None:
        if not candidate.text.strip() or len(candidate.text) > MAX_MEMORY_CHARS:
            return Refusal.BAD_LENGTH
        if trusted.isdisjoint(candidate.message_ids):
            return Refusal.NO_EVIDENCE
        return Refusal.PRIVATE_TEXT if is_private(candidate.text) else None

    flaws = [(candidate, flaw(candidate)) for candidate in found.candidates]
    return found.but(
        candidates=tuple(candidate for candidate, refusal in flaws if not refusal),
        refusals=tuple(refusal for _, refusal in flaws if refusal),
    )


def is_stored(memory: Memory, stored: Mapping[str, Memory]) -> bool:
    """Whether the same was learnt from the same conversation, be it under a short id."""
    old = stored.get(memory.id[:SHORT_ID_DIGITS])
    keys = {citation.conversation_key for citation in old.citations} if old else set()
    return memory.id in stored or memory.citations[0].conversation_key in keys


@dataclass(frozen=True)
class CandidateFilter:
    corpus: str
    privacy: Privacy
    learning: Learning
    now: datetime
    dismissed: Container[str]
    # The same for the same candidate in a later run, so that a paid-for verdict is found again.
    id_of: Callable[[str], str]

    def admit(self, transcript: Transcript, found: Candidates) -> tuple[list[Memory], list[Ruling]]:
        """The best candidates, in the order in which they were said, and the refusals."""
        conversation = transcript.conversation
        places = {message.id: place for place, message in enumerate(conversation.messages)}
        room = allowance(conversation, self.privacy, self.learning)
        admitted: dict[str, tuple[tuple[int, int], Memory]] = {}
        refused = [_refused(refusal) for refusal in found.refusals]
        for candidate in found.candidates:
            cited = sorted({places[i] for i in candidate.message_ids if i in places})
            evidence = [conversation.messages[place] for place in cited]
            memory = self._memory(candidate, evidence, transcript)
            # Another engine may cite the messages around a deleted memory's as well.
            is_dismissed = marks.is_dismissed(
                memory, self.dismissed, strictly=bool(transcript.learnt_at)
            )
            if not candidate.forgets and is_dismissed:
                refused.append(_refused(Refusal.DISMISSED))
            elif candidate.forgets:
                admitted.setdefault(memory.id, ((cited[0], candidate.place), memory))
                room += 1
            elif memory.id not in admitted and len(admitted) >= room:
                refused.append(_refused(Refusal.OVER_CAP))
            else:
                admitted.setdefault(memory.id, ((cited[0], candidate.place), memory))
        return [memory for _, memory in sorted(admitted.values(), key=lambda p: p[0])], refused

    def patterns(
        self,
        earlier: Sequence[StoredSighting],
        fresh: Sequence[StoredSighting],
        learnt: Container[str],
    ) -> Iterator[Memory]:
        """The patterns seen in this batch that have recurred often enough, or are known."""
        by_pattern = defaultdict(list)
        for seen in (*earlier, *fresh):
            by_pattern[seen.pattern_id].append(seen)
        for pattern_id, sightings in by_pattern.items():
            first = sightings[0]
            citations = joined(seen.citation.but(worded=seen is first) for seen in sightings)
            memory = Memory(
                id=pattern_id,
                corpus=self.corpus,
                text=first.text,
                kind=first.kind,
                project=first.project,
                created_at=first.said_at,
                renewed_at=self.now,
                citations=citations,
            )
            recurs = pattern_id in learnt or len(citations) >= self.learning.pattern_conversations
            if recurs and not marks.is_dismissed(memory, self.dismissed):
                yield memory

    def _memory(
        self, candidate: Candidate, evidence: Sequence[Message], transcript: Transcript
    ) -> Memory:
        conversation = transcript.conversation
        scope = candidate.scope
        if scope is Scope.USER and self.privacy is Privacy.SHARED:
            scope = Scope.PROJECT
        firmest = Priority.STRONG
        learnt_at = transcript.learnt_at or self.now
        said_at = next((m.timestamp for m in evidence if m.timestamp), learnt_at)
        citation = citation_of(transcript, (m.id for m in evidence)).but(said_at=in_utc(said_at))
        return (RequestToForget if candidate.forgets else Memory)(
            id=self.id_of(
                f"{self.corpus} {transcript.key} {evidence[0].id} {wording(candidate.text)}"
            ),
            corpus=self.corpus,
            subject=conversation.subject,
            text=candidate.text.strip(),
            kind=candidate.kind,
            scope=scope,
            # One project's word does not make a rule for all: that takes a promotion.
            project=None if scope is Scope.USER else conversation.project,
            tech=candidate.tech,
            priority=firmest if candidate.priority.rank > firmest.rank else candidate.priority,
            created_at=said_at,
            valid_from=_true_since(said_at, candidate.happened_on),
            happened_on=candidate.happened_on,
            metadata=conversation.metadata,
            renewed_at=learnt_at,
            citations=(citation.but(passages=self._passages(candidate.text, evidence)),),
        )

    def _passages(self, text: str, evidence: Sequence[Message]) -> tuple[str, ...]:
        if self.privacy is not Privacy.SHARED:
            return ()
        said = (m.content for m in evidence if m.role in self.learning.trusted_roles)
        return tuple(self.id_of(run)[:_PASSAGE_DIGITS] for run in passages_behind(text, said))


def _true_since(said_at: datetime, day: date | None) -> datetime:
    """What has happened is true from its day, and a plan from when it was told."""
    is_past = day and date(2, 1, 1) < day <= said_at.date()
    return datetime.combine(day, time(), said_at.tzinfo) if day and is_past else said_at


def _refused(refusal: Refusal) -> Ruling:
    verdict = Verdict(memory_id=None, action=Action.KEEP, reason="A candidate was proposed.")
    return Ruling(verdict=verdict, refusal=refusal)
