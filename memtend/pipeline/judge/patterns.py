"""Patterns that only show across conversations, such as a tool error that keeps coming back."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from memtend.engines.patterns import sightings
from memtend.pipeline.runs.run import Run
from memtend.rules.judging.candidates import CandidateFilter, citation_of
from memtend.rules.judging.repeats import repeat_of
from memtend.schemas.memory import MAX_MEMORY_CHARS, SHORT_ID_DIGITS, Memory, new_id
from memtend.schemas.plan import StoredSighting
from memtend.schemas.policy import Privacy
from memtend.schemas.summary import Transcript
from memtend.schemas.verdict import Ruling
from memtend.store.database import Transaction
from memtend.store.tables import conversations, memories


@dataclass(frozen=True)
class Patterns:
    newcomers: list[Memory]
    # The newcomers that only add evidence, and the memories that they add it to.
    repeats: list[Ruling]
    learnt: dict[str, Memory]
    # To be kept until their pattern has recurred often enough.
    sightings: tuple[StoredSighting, ...]


def recurring(run: Run, transcripts: Sequence[Transcript], allowed: CandidateFilter) -> Patterns:
    shared = transcripts if run.corpus.privacy is Privacy.SHARED else ()
    seen = [each for transcript in shared for each in _seen_in(run, transcript, allowed.now)]
    if not seen:
        return Patterns([], [], {}, ())
    with run.store.read() as tx:
        seen = _under_known_ids(tx, seen)
        ids = {each.pattern_id for each in seen}
        learnt = memories.by_id(tx, ids)
        earlier = conversations.sightings(tx, ids - learnt.keys())

    newcomers, repeats = [], []
    for pattern in allowed.patterns(earlier, seen, learnt):
        if known := learnt.get(pattern.id):
            pattern = pattern.but(id=new_id(), text=known.text, project=known.project)
            repeats.append(repeat_of(pattern, known))
        newcomers.append(pattern)
    waiting = tuple(each for each in seen if each.pattern_id not in learnt)
    return Patterns(newcomers, repeats, learnt, waiting)


def _under_known_ids(tx: Transaction, seen: Sequence[StoredSighting]) -> list[StoredSighting]:
    """A pattern that was first seen under format 1 keeps its short id."""
    short = {each.pattern_id: each.pattern_id[:SHORT_ID_DIGITS] for each in seen}
    known = {each.pattern_id for each in conversations.sightings(tx, short.values())}
    known.update(memories.by_id(tx, short.values()))
    return [
        each.but(pattern_id=old) if (old := short[each.pattern_id]) in known else each
        for each in seen
    ]


def _seen_in(run: Run, transcript: Transcript, now: datetime) -> Iterator[StoredSighting]:
    said = transcript.conversation
    for sighting in sightings(said):
        text = sighting.text
        if len(text) <= MAX_MEMORY_CHARS and not run.redactor.is_private(text, transcript.removed):
            yield StoredSighting(
                pattern_id=run.home.memory_id(
                    f"{run.corpus.name} {said.project} {sighting.signature}"
                ),
                text=text,
                kind=sighting.kind,
                project=said.project,
                citation=citation_of(transcript, sighting.message_ids),
                said_at=max(said.times, default=now),
            )
