"""Joining the sentences of a turn into passages that each make one point, with its reason."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from memtend.engines.local.selection.references import (
    compound_in,
    dangles,
    refers_back,
    spelt_out,
    subject_of,
)
from memtend.engines.local.selection.salience import WORTH_KEEPING, CuedSentence, read
from memtend.engines.local.selection.turns import Said

# Beyond this a passage is a story, and no longer one statement.
_PASSAGE_CHARS = 300
_PAIR_CHARS = 160
_SUPPORT_CREDIT = 0.05
# A sentence with one of these faults is no use even as the background of another.
_UNUSABLE = frozenset(("one_off", "hedge", "own_case", "chatter", "snapshot", "pointing", "record"))
_LEAD_SENTENCES = 4
_STORY_WORDS = 6
_OF_STORIES = frozenset(("event", "fragment", "ongoing"))
_EXPLAINS = ("reason", "cause", "remedy", "hazard")


@dataclass(frozen=True, slots=True)
class SentenceGroup:
    sentences: tuple[Said, ...]
    # What the first sentence's "it" means, when that was said somewhere else.
    subject: str = ""

    @property
    def text(self) -> str:
        text = " ".join(said.reading.text for said in self.sentences)
        return f"About {self.subject}: {text}" if self.subject else text

    @property
    def weight(self) -> float:
        best = max(said.reading.weight for said in self.sentences)
        is_supported = len(self.sentences) > 1 and not self.is_plain
        return min(1.0, best + _SUPPORT_CREDIT * is_supported)

    @property
    def topic(self) -> frozenset[str]:
        return frozenset().union(*(said.reading.topic for said in self.sentences))

    @property
    def stands_alone(self) -> bool:
        return bool(self.subject) or not dangles(self.sentences[0].reading)

    @property
    def is_plain(self) -> bool:
        return all(said.reading.is_plain for said in self.sentences)

    @property
    def is_general(self) -> bool:
        return any(said.reading.is_general for said in self.sentences)

    @property
    def gives_grounds(self) -> bool:
        """Whether it says how things are or what once happened, and does not only give orders."""
        told = (said.reading for said in self.sentences if not said.reading.has("command"))
        is_story = len(self.topic) >= _STORY_WORDS and not self.has("trouble")
        return self.is_general or (is_story and any(each.faults <= _OF_STORIES for each in told))

    @property
    def is_negative(self) -> bool:
        return any(said.reading.is_negative for said in self.sentences)

    @property
    def is_scrap(self) -> bool:
        return self.is_plain and all(said.reading.has("fragment") for said in self.sentences)

    def has(self, *cues: str) -> bool:
        return any(said.reading.has(*cues) for said in self.sentences)


def passages_of(
    turn: Sequence[Said], earlier: Callable[[], Sequence[Said]]
) -> Iterator[SentenceGroup]:
    """The passages of a turn. `earlier` is what led up to it, where an "it" may be explained."""
    spoken = [said for said in turn if said.reading.words]
    start = 0
    while start < len(spoken):
        end = start + 1
        while end < len(spoken) and _continues(spoken[start:end], spoken[end].reading):
            end += 1
        passage = SentenceGroup(tuple(spoken[start:end]))
        if passage.weight and not passage.stands_alone:
            passage = _anchored(passage, [*earlier(), *spoken[max(0, start - 2) : start]])
        yield passage
        start = end


def diagnosis_in(answer: Sequence[Said], complaint: Sequence[Said]) -> SentenceGroup | None:
    """The cause and the fix that an answer gives for a problem."""
    claims = [
        said
        for said in answer
        if len(said.reading.topic) > 1
        and not said.reading.has("question", "chatter", "own_case", "one_off")
    ]
    # The last word on the cause counts, since earlier ones were guesses.
    causes = [
        said
        for said in claims
        if said.reading.has("cause", "cured") or "because" in said.reading.words
    ]
    cause = next((said for said in causes if said.message is causes[-1].message), None)
    if not claims:
        return None
    # With no cause named and no trouble reported, a one-line answer only says that a task is done.
    if not (cause or claims[1:] or any(s.reading.has("trouble", "negated") for s in complaint)):
        return None
    claims = [said for said in claims if said.message is (cause or claims[-1]).message]
    first = cause or claims[0]
    if not cause and first.reading.has("personal", "fragment", "passing"):
        return None
    later = claims[claims.index(first) + 1 :]
    fixes = [said for said in later if said.reading.has("remedy", "cured", "command", "practice")]
    options = [(first, *later[: later.index(fix) + 1]) for fix in fixes[:1]]
    options += [(first, fix) for fix in fixes[:1]]
    if not first.reading.has("remedy", "cured"):
        options.append((first, *later[:1]))
    sentences = next((s for s in options if len(SentenceGroup(s).text) <= _PASSAGE_CHARS), (first,))
    if not dangles(first.reading):
        return SentenceGroup(sentences)
    symptom = next((said for said in complaint if said.reading.has("trouble")), None)
    if symptom and not (symptom.reading.has("question", "personal") or dangles(symptom.reading)):
        return SentenceGroup((symptom, *sentences))
    subject = _last_subject(complaint)
    # "The cause is a stale lock" still names a fault, where "it is stale" does not.
    return SentenceGroup(sentences, subject) if subject or first.reading.words[0] == "the" else None


def discovery_in(answer: Sequence[Said], complaint: Sequence[Said]) -> SentenceGroup | None:
    """How something turned out to work, and what the assistant then did about it.

    The order tells it from a report of work done, which starts with the work.
    """
    last = [said for said in answer if said.message is answer[-1].message]
    deeds = (
        at
        for at, said in enumerate(last[:_LEAD_SENTENCES])
        if said.reading.reports_work or said.reading.has("confirms", "cured")
    )
    if (at := next(deeds, None)) is None:
        return None
    # "The cache goes by name, so I renamed the file" holds both.
    told = last[at : at + 1] if last[at].reading.cut_from else last[:at][-1:] + last[at : at + 1]
    fact = told[0].reading
    whole = (fact.cut_from or fact).words
    comes_first = at > 0 or (whole[:1] == fact.words[:1] and "i" in whole[len(fact.words) :])
    if not (comes_first and fact.is_general and fact.weight >= WORTH_KEEPING):
        return None
    found = SentenceGroup(
        tuple(map(_uncut, told)), _last_subject(complaint) if dangles(fact) else ""
    )
    is_sound = found.stands_alone and not found.has("own_case", "this_case", "record", "hedge")
    return found if is_sound and len(found.text) <= _PASSAGE_CHARS else None


def correction_in(turn: Sequence[Said], earlier: Sequence[Said]) -> SentenceGroup | None:
    """A short correction in full: what to do and why make one lesson, though they share no word."""
    if any(said.reading.has("new_point") for said in turn[1:] if not said.reading.has("thin")):
        return None
    kept = [_uncut(said) for said in turn if _is_usable(said.reading)]
    # An order at the end is the next step, and a scrap at the start only an outcry.
    while kept and "command" in kept[-1].reading.faults and not refers_back(kept[-1].reading):
        kept.pop()
    while kept and len(kept[0].reading.topic) < 2:
        kept.pop(0)
    if not kept:
        return None
    # In "did you check the tide? The harbour dries out", the question names the matter.
    asked = [said for said in turn[:1] if said.reading.has("question")]
    passage = SentenceGroup(tuple(kept), _last_subject(asked))
    if not passage.stands_alone:
        passage = _anchored(passage, earlier)
    return passage if passage.stands_alone else None


def _uncut(said: Said) -> Said:
    """The reason with the order that it was given for, worth as much as the reason alone."""
    whole = said.reading.cut_from
    if not whole or whole.has("question", *_UNUSABLE):
        return said
    return Said(replace(whole, cues=said.reading.cues), said.message)


def _anchored(passage: SentenceGroup, context: Sequence[Said]) -> SentenceGroup:
    """Say what an opening "it" or "that table" is about, going by the speaker's own words."""
    first, *rest = passage.sentences
    if text := spelt_out(first.reading.text, " ".join(s.reading.text for s in context)):
        return SentenceGroup((Said(read(text), first.message), *rest))
    own = [said for said in context if said.message.role is first.message.role]
    return SentenceGroup(passage.sentences, _last_subject(own) or _last_subject(context[-2:]))


def _last_subject(context: Sequence[Said]) -> str:
    texts = [said.reading.text for said in reversed(context)]
    subjects = (find(text) for find in (subject_of, compound_in) for text in texts)
    return next(filter(None, subjects), "")


def _continues(passage: Sequence[Said], sentence: CuedSentence) -> bool:
    last = passage[-1].reading
    length = sum(len(said.reading.text) + 1 for said in passage) + len(sentence.text)
    if length > _PASSAGE_CHARS or not (_is_usable(last) and _is_usable(sentence)):
        return False
    if sentence.has("new_point") or len(last.topic) < 2:
        return False
    if dangles(sentence):
        return True
    # A remark is let in as the background of a good sentence only if it is sound itself.
    is_background = last.weight < WORTH_KEEPING <= sentence.weight and len(passage) == 1
    if is_background and (dangles(last) or last.faults - {"event", "trouble"}):
        return False
    related = any(not said.reading.topic.isdisjoint(sentence.topic) for said in passage)
    if "command" in sentence.faults:
        is_errand = "please" in sentence.words or len(sentence.topic) < 2
        return not is_errand and (related or refers_back(sentence) or not last.is_plain)
    is_linked = refers_back(sentence) or sentence.has(*_EXPLAINS, "practice", "prohibits")
    is_linked = is_linked or (sentence.has("thin") and not sentence.has("fragment"))
    is_slight = min(last.weight, sentence.weight) < WORTH_KEEPING
    # In a short message, a bare statement beside another is nearly always its background.
    is_pair = length <= _PAIR_CHARS and (last.faults | sentence.faults) <= {"thin"}
    is_pair = is_pair and (is_slight or last.is_plain or sentence.is_plain)
    return related or is_linked or is_pair or (is_slight and last.has(*_EXPLAINS))


def _is_usable(sentence: CuedSentence) -> bool:
    is_reply = sentence.has("confirms", "agrees", "denies", "acknowledges") and sentence.has("thin")
    return (
        bool(sentence.topic)
        and not (is_reply or sentence.has("question"))
        and (_UNUSABLE.isdisjoint(sentence.faults) or sentence.weight >= WORTH_KEEPING)
    )
