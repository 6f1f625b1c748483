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
# What corrects the assistant, or makes it take note, was news to it, however plainly it was put.
_NEWS_CREDIT = 0.15
_NOTABLE_WEIGHT = 0.2
_KINDS = (
    (Kind.LESSON, ("cause", "remedy", "cured")),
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
        findings = [each for each in findings if _outlasts_the_case(each.passage)]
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
    corrects = index > 0 and _opens_with(turn, "denies", "retracts")
    for passage in passages_of(turn, lambda: [*heard[index - 2], *heard[index - 1]]):
        if not passage.weight or (passage.weight < _NOTABLE_WEIGHT and not corrects):
            continue
        is_news = corrects and not passage.has("personal", "event", "own_case")
        is_news = is_news or _is_noted(passage, heard[index + 1])
        weight = min(1.0, passage.weight + _NEWS_CREDIT * is_news)
        is_whole = passage.stands_alone and not (passage.subject or passage.has("fragment"))
        if (is_news or weight >= WORTH_KEEPING) and not (is_whole and weight >= WORTH_KEEPING):
            restated = _restatement(passage, heard[index + 1])
            if restated and not _opens_with(heard[index + 2], "denies"):
                yield _Finding(
                    restated, max(weight, restated.weight, WORTH_KEEPING), passage.sentences[0]
                )
                continue
        is_detail = passage.is_plain and not is_news and _is_detail_of_task(passage, heard, index)
        is_scrap = passage.is_plain and all(s.reading.has("fragment") for s in passage.sentences)
        if weight >= WORTH_KEEPING and passage.stands_alone and not (is_detail or is_scrap):
            yield _Finding(passage, weight)


def _is_noted(passage: Passage, reply: Sequence[Said]) -> bool:
    """Whether the assistant took it as something to remember, and said so."""
    echo = frozenset().union(*(said.reading.topic for said in reply[:3]))
    is_about_it = len(echo) < 3 or len(echo & passage.topic) > 1
    is_errand = passage.has("command", "one_off", "own_case") and passage.is_plain
    return _opens_with(reply, "takes_note") and is_about_it and not is_errand


def _is_detail_of_task(passage: Passage, heard: Listener, index: int) -> bool:
    """Whether a plain statement gives a symptom, sets up a request or fills in a form."""
    around = [said.reading for said in heard[index][:10]]
    if passage.subject or any(reading.has("trouble") for reading in around):
        return True
    if passage.has("habitual"):
        return False
    questions = (said.reading for said in heard[index - 1] if said.reading.has("question"))
    return any(reading.has("command", "question") for reading in around) or any(
        question.topic & passage.topic for question in questions
    )


def _restatement(passage: Passage, reply: Sequence[Said]) -> Passage | None:
    """The reply's own wording of a remark that could not be read alone, if it keeps the sense."""
    for said in reply[:3]:
        reading, restated = said.reading, Passage((said,))
        shared = len(reading.topic & passage.topic)
        if (
            restated.stands_alone
            and reading.has("generic", "habitual")
            and not reading.faults
            and "someone" not in reading.words
            and shared >= max(2, len(passage.topic) / 2, len(reading.topic) / 3)
            and numbers(reading.text) <= numbers(passage.text)
        ):
            return restated
    return None


def _accepted(heard: Listener, index: int) -> Iterator[_Finding]:
    """The assistant's last diagnosis or proposal, if this turn says that it was right."""
    opening = [said for said in heard[index][:3] if not said.reading.has("question", "hedge")]
    approvals = [s for s in opening if s.reading.has("confirms", "agrees", "acknowledges")]
    if not approvals or _opens_with(heard[index], "denies"):
        return
    answer = heard[index - 1]
    # Mere thanks proves no guess right, but it does accept a fix that the tools showed to work.
    is_proven = heard.follows_tool(index - 1) and any(s.reading.has("cured") for s in answer)
    if is_proven or _opens_with(approvals, "confirms"):
        if fix := diagnosis_in(answer, heard[index - 2]):
            yield _Finding(fix, _CONFIRMED_WEIGHT, approvals[0])
    elif _opens_with(approvals, "agrees"):
        proposals = (each for each in passages_of(answer, list) if each.stands_alone)
        best = max(proposals, key=lambda each: each.weight, default=None)
        if best and best.weight >= _POLICY_WEIGHT:
            yield _Finding(best, best.weight, approvals[0])


def _policy_answers(heard: Listener, index: int) -> Iterator[_Finding]:
    if _opens_with(heard[index + 1], "denies"):
        return
    for passage in passages_of(heard[index], list):
        is_general = passage.has(*_POLICY_CUES) and not passage.has("record", "personal")
        is_sound = passage.stands_alone and not any(s.reading.faults for s in passage.sentences)
        if is_general and is_sound and passage.weight >= _POLICY_WEIGHT:
            yield _Finding(passage, passage.weight)


def _opens_with(turn: Sequence[Said], *cues: str) -> bool:
    return any(said.reading.has(*cues) for said in turn[:3])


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
