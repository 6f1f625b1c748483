"""What the `local` engine's heads make of records: their class, and which are repeats."""

import re
from collections.abc import Sequence

from memtend.engines.local.compare import Relation, compare
from memtend.models.embedding import embed
from memtend.models.files import ENCODER
from memtend.models.heads.sentences import Label, Sentence, SentenceScores, score
from memtend.rules.judging.neighbours import MemoryVectors, links_to_earlier
from memtend.rules.merging import wording
from memtend.schemas.assessment import RecordClass
from memtend.schemas.policy import Consolidation
from memtend.text.sentences import split_sentences

_LABELS = {
    RecordClass.FACT: (
        *(Label.FACT, Label.RELATIVE, Label.PREFERENCE, Label.EVENT),
        *(Label.KNOWLEDGE, Label.DECISION, Label.OTHER_PERSON),
    ),
    # A note has no task in hand, so an order in it is meant to last.
    RecordClass.SKILL: (Label.RULE, Label.LESSON, Label.TASK),
    RecordClass.LOG: (Label.PASSING, Label.CONFIRMS, Label.DENIES),
    RecordClass.PROSE: (Label.VAGUE, Label.HYPOTHETICAL, Label.QUESTION, Label.SMALL_TALK),
}
_TRANSCRIPT = re.compile(r"(?:^|\s)\W*(?:assistant|ai|human|tool)\W{0,2}:", re.IGNORECASE)
# Its opening shows what a record is, and a pasted file should not take minutes.
_READ_SENTENCES = 12
# Only a record's nearest is asked about, which keeps the time linear.
_NEAREST = Consolidation(neighbours=1, min_similarity=0.7)


def classes(texts: Sequence[str]) -> list[RecordClass]:
    """A record with no prose in it is a log line, or a tool's output."""
    records = [
        [] if _TRANSCRIPT.search(text) else split_sentences(text)[:_READ_SENTENCES]
        for text in texts
    ]
    found = score([[Sentence(sentence) for sentence in record] for record in records])
    return [
        _class_of(record, scores) if record else RecordClass.LOG
        for record, scores in zip(records, found, strict=True)
    ]


def repeats(texts: Sequence[str], owners: Sequence[object]) -> list[int | None]:
    """For each text, the place of an earlier one of the same owner that it repeats."""
    firsts: dict[tuple[object, str], int] = {}
    originals = [
        firsts.setdefault((owner, wording(text)), place)
        for place, (text, owner) in enumerate(zip(texts, owners, strict=True))
    ]
    places = list(firsts.values())
    distinct = MemoryVectors(
        [str(place) for place in places],
        [repr(owners[place]) for place in places],
        [None] * len(places),
        embed([texts[place] for place in places], ENCODER),
    )
    links = links_to_earlier(distinct, range(len(places)), _NEAREST)
    near = [(int(link.other_id), int(link.memory_id)) for link in links]
    found = compare([(texts[earlier], texts[later]) for earlier, later in near])
    for (earlier, later), each in zip(near, found, strict=True):
        if each.relation is Relation.SAME:
            originals[later] = earlier
    return [None if original == place else original for place, original in enumerate(originals)]


def _class_of(sentences: Sequence[str], scores: Sequence[SentenceScores]) -> RecordClass:
    def share(record_class: RecordClass) -> float:
        scored = zip(sentences, scores, strict=True)
        return sum(len(text) * each.of(*_LABELS[record_class]) for text, each in scored)

    return max(_LABELS, key=share)
