"""A corpus as a Markdown document that people edit: writing it, and reading it back."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self
from urllib.parse import quote, unquote

from memtend.errors import InputError
from memtend.recall.sections import TITLES
from memtend.schemas.base import Frozen
from memtend.schemas.memory import Kind, Memory, Priority

_OPENING = """\
<!-- memtend export {stamp} -->

# Memory of {corpus}

<!--
Edit, move, add or remove entries, then run: memtend memory sync FILE --corpus {corpus}
Keep each entry's `id=...`. A new entry needs none, and no label either.
A label may set priority, project and tech, and a new entry's subject.
-->
"""
_CLOSING = "<!-- end of memtend export -->"
_STAMP = re.compile(r"<!-- memtend export (\d{1,18}-[0-9a-f]+) -->")
_COMMENT = re.compile(r"^[ \t]*<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL)
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_RULER = re.compile(r"([-*_])(?: ?\1){2,}")
_ITEM = re.compile(r"(?:[-*+•]|\d{1,9}[.)])(?:\s+(.*))?")
_FIELDS = ("id", "subject", "priority", "project", "tech")
_LABEL = re.compile(rf"`((?:{'|'.join(_FIELDS)})=[^`]*)`")
_ID = re.compile(r"\bid=([0-9a-f]+)")
_NOT_IN_A_VALUE = re.compile(r"[\s%`,\x00-\x1f]")
_KINDS = {
    name: kind
    for kind, title in TITLES.items()
    for name in (title.casefold(), title.casefold().removesuffix("s"))
}


class DocumentError(InputError):
    """Something in the document that the person must put right. Nothing has been changed."""


class DocumentEntry(Frozen):
    """What the document shows of a memory."""

    id: str | None = None
    text: str
    kind: Kind
    subject: str | None = None
    priority: Priority = Priority.PREFERENCE
    project: str | None = None
    tech: tuple[str, ...] = ()

    @classmethod
    def of(cls, memory: Memory) -> Self:
        shown = {name: getattr(memory, name) for name in cls.model_fields}
        return cls(**shown | {"text": one_line(memory.text), "project": memory.project or None})

    @property
    def ids_in_text(self) -> list[str]:
        """Where a label ends up when it is damaged, or when two lines are joined."""
        return _ID.findall(self.text)


@dataclass(frozen=True)
class MemoryDocument:
    # Names the state of the corpus that was exported.
    stamp: str
    # By the line on which each begins.
    entries: dict[int, DocumentEntry]
    is_whole: bool


def one_line(text: str) -> str:
    """Wrapping a line, or saving it on another system, is no edit."""
    return unicodedata.normalize("NFC", " ".join(text.split()))


def write(corpus: str, stamp: str, memories: Sequence[Memory]) -> str:
    entries = sorted(
        map(DocumentEntry.of, memories), key=lambda e: (e.subject or "", e.project or "")
    )
    parts = [_OPENING.format(corpus=corpus, stamp=stamp)]
    for kind, title in TITLES.items():
        parts.append(f"## {title}\n")
        if lines := [f"- `{_label(e)}` {e.text}\n" for e in entries if e.kind is kind]:
            parts.append("".join(lines))
    return "\n".join([*parts, f"{_CLOSING}\n"])


def read(text: str) -> MemoryDocument:
    """Whatever is not understood is an error: passing over a line would delete its memory."""
    comments = [found[0].strip() for found in _COMMENT.finditer(text)]
    stamps = [found[1] for comment in comments if (found := _STAMP.fullmatch(comment))]
    if len(stamps) != 1:
        raise DocumentError(
            "It needs exactly one `<!-- memtend export ... -->` line, as `memtend memory export` "
            "writes it. To load another kind of file, use `memtend import`."
        )
    body = _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)
    entries = {line: _entry(line, kind, " ".join(words)) for line, kind, words in _items(body)}
    first_lines: dict[str, int] = {}
    for line, entry in entries.items():
        if entry.id and first_lines.setdefault(entry.id, line) != line:
            raise DocumentError(
                f"Line {line} has the same id as line {first_lines[entry.id]}. "
                "Take the id off the one that is new."
            )
    return MemoryDocument(stamps[0], entries, is_whole=_CLOSING in comments)


def _label(entry: DocumentEntry) -> str:
    def escaped(value: str) -> str:
        return _NOT_IN_A_VALUE.sub(lambda found: quote(found[0]), value)

    given = entry.model_dump(exclude_defaults=True)
    values = {name: given[name] for name in _FIELDS if name in given}
    return " ".join(
        f"{name}={','.join(map(escaped, value if name == 'tech' else [value]))}"
        for name, value in values.items()
    )


def _items(body: str) -> list[tuple[int, Kind, list[str]]]:
    """Each list item's first line, its section, and its lines."""
    items: list[tuple[int, Kind, list[str]]] = []
    kind, in_item, after_gap = None, False, False
    for number, raw in enumerate(body.split("\n"), start=1):
        line = raw.strip()
        if not line or _RULER.fullmatch(line):
            after_gap = True
            continue
        if heading := _HEADING.fullmatch(line):
            kind, in_item = _section(number, heading[2], is_title=heading[1] == "#"), False
        elif kind and (item := _ITEM.fullmatch(line)):
            items.append((number, kind, [item[1] or ""]))
            in_item = True
        elif in_item and (raw[0].isspace() or not after_gap) and not _LABEL.match(line):
            items[-1][2].append(line)
        elif kind or _ITEM.fullmatch(line) or _ID.search(line):
            raise DocumentError(
                f"Line {number} is not an entry. Start it with `- ` under a section's heading, "
                "or put it between <!-- and -->."
            )
        after_gap = False
    return [item for item in items if any(item[2])]


def _section(line: int, title: str, *, is_title: bool) -> Kind | None:
    kind = _KINDS.get(one_line(title.strip("#*: ").replace("_", " ")).casefold())
    if not kind and not is_title:
        raise DocumentError(
            f"Line {line} is not a section. Use one of: {', '.join(TITLES.values())}."
        )
    return kind


def _entry(line: int, kind: Kind, item: str) -> DocumentEntry:
    item = item.strip()
    label = _LABEL.match(item)
    fields = dict(_fields(line, label[1])) if label else {}
    if not (text := one_line(item[label.end() if label else 0 :])):
        raise DocumentError(f"Line {line} has no text. To remove an entry, remove its line.")
    return DocumentEntry.model_validate({**fields, "text": text, "kind": kind})


def _fields(line: int, label: str) -> Iterator[tuple[str, object]]:
    for pair in label.split():
        name, _, value = pair.partition("=")
        if name not in _FIELDS or "=" not in pair:
            raise DocumentError(
                f"Line {line} has {pair!r} in its label. Write name=value with one of "
                f"{', '.join(_FIELDS)}, and %20 for a space."
            )
        if name == "tech":
            yield name, tuple(map(unquote, value.split(","))) if value else ()
        elif name != "priority":
            yield name, unquote(value) or None
        elif value.lower() in list(Priority):
            yield name, value.lower()
        else:
            raise DocumentError(
                f"Line {line} has the priority {value!r}. Use one of: {', '.join(Priority)}."
            )
