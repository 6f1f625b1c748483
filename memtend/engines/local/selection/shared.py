"""What the local engine learns in a shared corpus: rules, reasons, corrections and fixes.

It selects what a trusted role said or accepted, and generates nothing.
"""

from collections import Counter
from collections.abc import Sequence

from memtend.engines.local.lexicon import TECHNOLOGIES, tokenize
from memtend.engines.local.selection.dialogue import BackedPassage, findings_in
from memtend.engines.local.selection.passages import SentenceGroup
from memtend.engines.local.selection.salience import WORTH_KEEPING, CuedSentence, read
from memtend.engines.local.selection.sentences import split_sentences
from memtend.engines.local.selection.turns import BOILERPLATE_REPEATS, numbers, template
from memtend.schemas.conversation import Conversation
from memtend.schemas.memory import MAX_MEMORY_CHARS, Kind, Priority, Scope
from memtend.schemas.policy import Learning
from memtend.schemas.summary import Candidate, SummaryLine
from memtend.text.dates import resolve_dates

# A summary stays small however long the conversation was.
_MAX_LINES = 50
_KINDS = (
    (Kind.LESSON, ("cause", "remedy", "cured")),
    (Kind.DECISION, ("decision",)),
    (Kind.PREFERENCE, ("preference",)),
    (Kind.COLLECTION_PATTERN, ("layout",)),
    (Kind.RULE, ("firm", "rule", "prohibits", "standing", "practice")),
    (Kind.LESSON, ("hazard",)),
)


def summarize(conversation: Conversation, learning: Learning) -> list[SummaryLine]:
    """The statements worth keeping in a redacted conversation, in the order they were made."""
    return [
        _line(finding) for finding in _distinct(findings_in(conversation, learning.trusted_roles))
    ]


def curate(lines: Sequence[SummaryLine]) -> list[Candidate]:
    """The candidate memories of a summary, best first."""
    kept = (line for line in lines if line.weight >= WORTH_KEEPING)
    ranked = sorted(kept, key=lambda line: -line.weight)
    return [_candidate(line) for line in ranked if len(line.text) <= MAX_MEMORY_CHARS]


def _distinct(findings: Sequence[BackedPassage]) -> list[BackedPassage]:
    wordings = Counter(map(template, {finding.passage.text for finding in findings}))
    kept: dict[int, SentenceGroup] = {}
    for position in sorted(range(len(findings)), key=lambda at: -findings[at].weight):
        passage = findings[position].passage
        is_boilerplate = wordings[template(passage.text)] >= BOILERPLATE_REPEATS
        if not is_boilerplate and not any(_repeats(passage, other) for other in kept.values()):
            kept[position] = passage
        if len(kept) == _MAX_LINES:
            break
    return [findings[position] for position in sorted(kept)]


def _repeats(passage: SentenceGroup, better: SentenceGroup) -> bool:
    """Lines that differ in a number or a negation both stay, for a person to settle."""
    return (
        passage.topic <= better.topic
        and numbers(passage.text) <= numbers(better.text)
        and passage.is_negative == better.is_negative
    )


def _line(finding: BackedPassage) -> SummaryLine:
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


def _is_firm_rule(sentence: CuedSentence) -> bool:
    """An order, unlike "the export always takes an hour"."""
    obliges = sentence.has("command", "practice", "rule") or not {"must", "we"}.isdisjoint(
        sentence.words
    )
    return sentence.has("firm") and obliges and not sentence.faults
