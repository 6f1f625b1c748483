"""The records whose density is assessed, from files or from a corpus."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from memtend.schemas.memory import MemoryRecord
from memtend.schemas.recall import Recalled
from memtend.sources.reader import Reader
from memtend.text.vocabulary import TIME_BOUND

# A date that says when the note was written, as against a date that it is about.
_STAMP = re.compile(
    r"(?:^|: |> |\b(?:as of|updated|verified|checked|written|noted)(?: on)?)"
    r"[\s*:\[(]{0,5}(\d{4}-\d\d-\d\d)",
    re.IGNORECASE,
)
_PAST_EVENT = re.compile(r"\bon (\d{4}-\d\d-\d\d)")
_CODE = re.compile(r"```.*?```|`[^`\n]+`", re.DOTALL)
_TIME_BOUND = re.compile(
    rf"\b(?:{'|'.join(map(re.escape, sorted(TIME_BOUND, key=len, reverse=True)))})(?![\w'-])"
)
_MARKDOWN = (".md", ".mdc", ".markdown")
# Fewer words than this say too little without their heading.
_STANDS_ALONE = 4


@dataclass(frozen=True)
class AssessedRecord:
    origin: str
    text: str
    # Without the headings above it, under others of which the same line may stand.
    body: str
    # Records of different subjects or projects are never duplicates.
    owner: tuple[str | None, str | None]
    written: date | None


def time_bound(text: str) -> str | None:
    """The first words that are true only near the day on which they were written."""
    found = _TIME_BOUND.search(_CODE.sub("`", text).replace("’", "'").lower())
    return found[0] if found else None


def from_files(reader: Reader, paths: Sequence[str | Path]) -> list[AssessedRecord]:
    return [_from_file(memory, reader.current_file) for memory in reader.memories(paths)]


def from_corpus(memories: Sequence[Recalled]) -> list[AssessedRecord]:
    return [
        AssessedRecord(m.id, m.text, m.text, (m.subject, m.project), m.created_at.date())
        for m in memories
    ]


def _from_file(memory: MemoryRecord, path: Path) -> AssessedRecord:
    body = memory.text
    written = memory.created_at.date() if memory.created_at else _stamped(memory.text)
    if path.suffix.lower() in _MARKDOWN:
        written = written or datetime.fromtimestamp(path.stat().st_mtime, UTC).date()
        if len((rest := body.partition(": ")[2]).split()) >= _STANDS_ALONE:
            body = rest
    return AssessedRecord(path.name, memory.text, body, (memory.subject, memory.project), written)


def _stamped(text: str) -> date | None:
    stamps = []
    # What a note calls current is as old as the last event in it.
    for stamp in _STAMP.findall(text) + (_PAST_EVENT.findall(text) if time_bound(text) else []):
        with suppress(ValueError):
            stamps.append(date.fromisoformat(stamp))
    return max(stamps, default=None)
