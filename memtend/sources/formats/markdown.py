"""Markdown memory: topic files with front matter, their index, and plain notes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

import yaml
from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from memtend.recall.agents_md import without_exports
from memtend.schemas.memory import Kind, MemoryRecord, Scope
from memtend.sources.decoding.values import as_object, clean
from memtend.sources.input_file import InputFile

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(\w[\w -]*:.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FRONT_LINE = re.compile(r"^[ \t]*(\w+):[ \t]*(\S.*)$", re.MULTILINE)
_MARKER = re.compile(r"\A\s*(?:[-*+]|\d+[.)])\s+")
# Text copied from a web page has no-break spaces, which Markdown does not take after a marker.
_PASTED_MARKER = re.compile(r"^( *(?:[-*+]|#{1,6}|\d+[.)]))\xa0", re.MULTILINE)
_POINTER = re.compile(r"[*_]*\[[^\]\n]*\]\(<?([^:)#>\n]+\.md)>?(?:#[^)\n]*)?\)[*_]*\s*(?:[-–—:]|$)")
_REASON = re.compile(r"^[*_]*(?:why|how to apply)[*_]*:", re.IGNORECASE | re.MULTILINE)
_SAYS_NOTHING = re.compile(r"(?:project |my )?(?:memory|memories|notes)(?: index)?|\S+\.md", re.I)
_TYPES = {"feedback": (Kind.RULE, Scope.PROJECT), "user": (Kind.FACT, Scope.USER)}


@dataclass
class _MarkdownNote:
    headings: list[str]
    text: str


def read_markdown(text: str, source: InputFile, path: Path | None) -> Iterator[MemoryRecord]:
    if (own := without_exports(text)) != text:
        source.left_out["blocks that memtend exported"] += 1
    front, body = _front_matter(clean(own).lstrip("\ufeff"))
    is_topic = bool(front.keys() & {"name", "description"})
    notes = [note for note in _notes(body, is_topic) if not _repeats_a_topic(note, source, path)]
    title = _title(front, whole=len(notes) == 1)
    if not notes and "description" in front:
        title, notes = "", [_MarkdownNote([], front["description"])]
    kind, scope = _TYPES.get(front.get("type", "").lower(), (Kind.FACT, Scope.PROJECT))
    for note in notes:
        # Out of its file, a note needs its headings to say what it is about.
        about = {part.lower(): part for part in (title, *note.headings) if part}
        label = " > ".join(part for part in about.values() if not _SAYS_NOTHING.fullmatch(part))
        said = note.text if note.text.startswith(label) else f"{label}: {note.text}"
        yield MemoryRecord(text=said, kind=kind, scope=scope)


def _front_matter(text: str) -> tuple[dict[str, str], str]:
    found = _FRONT_MATTER.match(text)
    if not found:
        return {}, text
    try:
        given = as_object(yaml.load(found[1], yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError, ValueError):
        # Agents write `description: Note: this`, which YAML refuses and a person understands.
        given = {key: value.strip("\"' ") for key, value in _FRONT_LINE.findall(found[1])}
    fields = {**as_object(given.get("metadata")), **given}
    texts = {
        key.lower(): clean(value).strip() for key, value in fields.items() if type(value) is str
    }
    return {key: value for key, value in texts.items() if value}, text[found.end() :]


def _title(front: dict[str, str], *, whole: bool) -> str:
    """A name such as `feedback_testing` says little, so the description serves if it can."""
    name = front.get("name", "")
    if " " not in name and whole and "description" in front:
        return front["description"].rstrip(".")
    if " " not in name:
        name = re.sub("[_-]", " ", name).removeprefix(front.get("type", "") + " ")
    return name


def _notes(body: str, is_topic: bool) -> list[_MarkdownNote]:
    body = _PASTED_MARKER.sub(r"\1 ", body)
    lines = body.split("\n")
    blocks = SyntaxTreeNode(MarkdownIt().disable("inline").parse(body)).children
    texts = [_text(block, lines) for block in blocks]
    notes: list[_MarkdownNote] = []
    headings: dict[str, str] = {}
    current: _MarkdownNote | None = None
    for block, text, following in zip(blocks, texts, [*texts[1:], ""], strict=False):
        if block.type == "heading":
            headings = {tag: said for tag, said in headings.items() if tag < block.tag}
            headings[block.tag] = block.children[0].content.strip("*_: ")
            current = None
        elif block.type == "hr":
            current = None
        elif not text or text.startswith("<!--"):
            continue
        elif current and _continues(current.text, block.type, text, following, is_topic):
            current.text += "\n" + text
        elif block.type == "bullet_list" or (block.type == "ordered_list" and _is_index(text)):
            items = (_MARKER.sub("", _text(item, lines) + " ").strip() for item in block.children)
            notes += [_MarkdownNote(list(headings.values()), item) for item in items if item]
            current = None
        else:
            # A reason that follows a whole list is about the topic, not the last section.
            general = is_topic and _REASON.match(text)
            current = _MarkdownNote([] if general else list(headings.values()), text)
            notes.append(current)
    return notes


def _text(block: SyntaxTreeNode, lines: list[str]) -> str:
    start, end = block.map or (0, 0)
    return "\n".join(line.rstrip() for line in lines[start:end]).strip()


def _is_index(text: str) -> bool:
    return bool(_POINTER.match(_MARKER.sub("", text)))


def _continues(note: str, kind: str, text: str, following: str, is_topic: bool) -> bool:
    if _is_index(text):
        return False
    if (
        _REASON.match(text)
        or kind in ("fence", "code_block")
        or note[-5:].rstrip("*_").endswith(":")
    ):
        return True
    # A topic is one memory, until a second rule comes with a reason of its own.
    has_reason = _REASON.search(text) or _REASON.match(following)
    return is_topic and not (has_reason and _REASON.search(note))


def _repeats_a_topic(note: _MarkdownNote, source: InputFile, path: Path | None) -> bool:
    """An index line repeats the file it links to, unless that file is gone."""
    pointer = _POINTER.match(note.text)
    if not pointer:
        return False
    try:
        repeats = path is None or (path.parent / unquote(pointer[1])).exists()
    except OSError:
        repeats = False
    if repeats:
        source.left_out["index lines, whose topic files are read when the folder is named"] += 1
    return repeats
