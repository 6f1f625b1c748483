"""What the local engine learns in a shared corpus: rules, reasons, corrections and fixes.

It selects what a trusted role said or accepted, and generates nothing.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from memtend.engines.local.dates import resolve_dates
from memtend.engines.local.lexicon import TECHNOLOGIES, tokenize
from memtend.engines.local.passages import Passage, diagnosis_in, passages_of
from memtend.engines.local.salience import WORTH_KEEPING, Reading, read
from memtend.engines.local.sentences import split_sentences
from memtend.engines.local.turns import Listener, Said, Turn, numbers, turns_of
from memtend.schemas.conversation import Conversation, Role
from memtend.schemas.memory import MAX_MEMORY_CHARS, Kind, Priority, Scope
from memtend.schemas.policy import Learning
from memtend.schemas.summary import Candidate, SummaryLine

# A summary stays small however long the conversation was.
_MAX_LINES = 50
# A line with this share of its topic in a better line says nothing new.
_REPEAT_OVERLAP = 0.7
# What a person tried and found to work is as good as anything that they state.
_CONFIRMED_WEIGHT = 0.8
# An assistant explains and advises all day, so only its clear statements of policy are kept.
_POLICY_WEIGHT = 0.6
_POLICY_CUES = ("firm", "rule", "habit", "contract", "place", "layout", "cause", "remedy")
# People correct what matters to them, however plainly they put it.
_CORRECTION_CREDIT = 0.15
_KINDS = (
    (Kind.LESSON, ("cause", "remedy")),
    (Kind.DECISION, ("decision",)),
    (Kind.PREFERENCE, ("preference",)),
    (Kind.COLLECTION_PATTERN, ("layout",)),
    (Kind.RULE, ("firm", "rule", "prohibits", "standing", "practice")),
    (Kind.LESSON, ("hazard",)),
)


@dataclass(frozen=True, slots=True)
class _Finding:
    passage: Passage
    weight: float
    # The sentence in which a trusted role stated or accepted what the assistant worded.
    backing: Said | None = None


def summarize(conversation: Conversation, learning: Learning) -> list[SummaryLine]:
    """The statements worth keeping in a redacted conversation, in the order they were made."""
    turns = turns_of(conversation, learning.trusted_roles)
    heard = Listener(turns)
    findings: list[_Finding] = []
    for index, turn in enumerate(turns):
        if turn.role not in learning.trusted_roles:
            continue
        if turn.role is Role.ASSISTANT:
            findings += _policy_answers(heard, index)
        else:
            findings = _without_retracted(findings, heard, index)
            findings += _accepted(heard, index)
            findings += _stated(heard, index)
    if findings and _is_customer(heard, turns):
        findings = [each for each in findings if each.backing or _outlasts_the_case(each.passage)]
    return [_line(finding) for finding in _distinct(findings)]


def curate(lines: Sequence[SummaryLine]) -> list[Candidate]:
    """The candidate memories of a summary, best first."""
    kept = (line for line in lines if line.weight >= WORTH_KEEPING)
    ranked = sorted(kept, key=lambda line: -line.weight)
    return [_candidate(line) for line in ranked if len(line.text) <= MAX_MEMORY_CHARS]


def _stated(heard: Listener, index: int) -> Iterator[_Finding]:
    turn = heard[index]
    retractions = [at for at, said in enumerate(turn) if said.reading.has("retracts")]
    turn = turn[retractions[-1] :] if retractions else turn
    corrects = index > 0 and any(said.reading.has("denies", "retracts") for said in turn[:2])
    for passage in passages_of(turn, lambda: [*heard[index - 2], *heard[index - 1]]):
        weight = passage.weight
        if corrects and weight and not passage.has("personal", "event", "confirms"):
            weight = min(1.0, weight + _CORRECTION_CREDIT)
        is_whole = passage.stands_alone and not passage.subject and not passage.has("fragment")
        if not is_whole and (corrects or weight >= WORTH_KEEPING):
            restated = _restatement(passage, heard[index + 1])
            if restated and not _is_denied(heard[index + 2]):
                yield _Finding(restated, max(weight, restated.weight), passage.sentences[0])
                continue
        if weight < WORTH_KEEPING or not passage.stands_alone:
            continue
        if corrects or not (passage.is_plain and _is_detail_of_task(passage, heard, index)):
            yield _Finding(passage, weight)


def _is_detail_of_task(passage: Passage, heard: Listener, index: int) -> bool:
    """Whether a plain statement describes a symptom, or fills in a form for the assistant."""
    if passage.subject or any(said.reading.has("trouble") for said in heard[index][:10]):
        return True
    questions = (said.reading for said in heard[index - 1] if said.reading.has("question"))
    return not passage.has("habitual") and any(each.topic & passage.topic for each in questions)


def _restatement(passage: Passage, reply: Sequence[Said]) -> Passage | None:
    """The reply's own wording of a remark that could not be read alone, if it keeps the sense."""
    for said in reply[:3]:
        reading, restated = said.reading, Passage((said,))
        shared = len(reading.topic & passage.topic)
        if (
            restated.stands_alone
            and reading.has("generic", "habitual")
            and not reading.faults
            and shared >= max(2, len(passage.topic) / 2, len(reading.topic) / 3)
            and numbers(reading.text) <= numbers(passage.text)
        ):
            return restated
    return None


def _accepted(heard: Listener, index: int) -> Iterator[_Finding]:
    """The assistant's last diagnosis or proposal, if this turn says that it was right."""
    turn = heard[index]
    backing = next((said for said in turn[:3] if said.reading.has("confirms", "agrees")), None)
    if not backing or backing.reading.has("question", "hedge") or _is_denied(turn):
        return
    answer = heard[index - 1]
    if backing.reading.has("confirms"):
        if fix := diagnosis_in(answer, heard[index - 2]):
            yield _Finding(fix, _CONFIRMED_WEIGHT, backing)
        return
    proposals = (each for each in passages_of(answer, list) if each.stands_alone)
    best = max(proposals, key=lambda each: each.weight, default=None)
    if best and best.weight >= _POLICY_WEIGHT:
        yield _Finding(best, best.weight, backing)


def _policy_answers(heard: Listener, index: int) -> Iterator[_Finding]:
    if _is_denied(heard[index + 1]):
        return
    for passage in passages_of(heard[index], list):
        is_general = passage.has(*_POLICY_CUES) and not passage.has("record", "personal")
        is_sound = passage.stands_alone and not any(s.reading.faults for s in passage.sentences)
        if is_general and is_sound and passage.weight >= _POLICY_WEIGHT:
            yield _Finding(passage, passage.weight)


def _is_denied(reply: Sequence[Said]) -> bool:
    return any(said.reading.has("denies") for said in reply[:3])


def _without_retracted(findings: list[_Finding], heard: Listener, index: int) -> list[_Finding]:
    """ "Scratch that" takes back the speaker's last point, if it was in their last turn."""
    if findings and any(said.reading.has("retracts") for said in heard[index][:1]):
        last = findings[-1]
        if (last.backing or last.passage.sentences[0]) in heard[index - 2]:
            return findings[:-1]
    return findings


def _is_customer(heard: Listener, turns: Sequence[Turn]) -> bool:
    own_turns = (heard[index] for index, turn in enumerate(turns) if turn.role is Role.USER)
    return any(said.reading.has("customer") for turn in own_turns for said in turn)


def _outlasts_the_case(passage: Passage) -> bool:
    """A customer's tastes and reasons are theirs alone; only a rule can help the next one."""
    return passage.has(*_POLICY_CUES) and not passage.has("personal") and not passage.subject


def _distinct(findings: Sequence[_Finding]) -> list[_Finding]:
    kept: dict[int, frozenset[str]] = {}
    for position in sorted(range(len(findings)), key=lambda at: -findings[at].weight):
        topic = findings[position].passage.topic
        if all(len(topic & other) < _REPEAT_OVERLAP * len(topic) for other in kept.values()):
            kept[position] = topic
        if len(kept) == _MAX_LINES:
            break
    return [findings[position] for position in sorted(kept)]


def _line(finding: _Finding) -> SummaryLine:
    sources = [said.message for said in finding.passage.sentences]
    cited = [*sources, finding.backing.message] if finding.backing else sources
    return SummaryLine(
        text=resolve_dates(finding.passage.text, sources[-1].timestamp),
        message_ids=tuple(dict.fromkeys(message.id for message in cited)),
        role=cited[-1].role,
        weight=round(finding.weight, 2),
        said_at=sources[-1].timestamp,
    )


def _candidate(line: SummaryLine) -> Candidate:
    sentences = [read(sentence) for sentence in split_sentences(line.text)]
    cues = frozenset().union(*(sentence.cues for sentence in sentences))
    kind = next((kind for kind, signs in _KINDS if not cues.isdisjoint(signs)), Kind.FACT)
    is_firm = kind is Kind.RULE and any(map(_is_firm_rule, sentences))
    return Candidate(
        text=line.text,
        message_ids=line.message_ids,
        kind=kind,
        # Nothing in one conversation shows that a lesson holds beyond its project.
        scope=Scope.USER if kind is Kind.PREFERENCE and "personal" in cues else Scope.PROJECT,
        tech=tuple(sorted(TECHNOLOGIES.names_in(tokenize(line.text)))),
        priority=Priority.STRONG if is_firm else Priority.PREFERENCE,
    )


def _is_firm_rule(sentence: Reading) -> bool:
    """An order, unlike "the export always takes an hour"."""
    obliges = sentence.has("command", "practice", "rule") or not {"must", "we"}.isdisjoint(
        sentence.words
    )
    return sentence.has("firm") and obliges and not sentence.faults
