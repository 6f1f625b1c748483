"""Exporting what a team would commit, into a file that is otherwise theirs."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from memtend.errors import InputError
from memtend.home import Home
from memtend.recall.agents_md import BEGIN, END, Guideline, render
from memtend.schemas.memory import Kind, Memory, Scope
from memtend.store.database import Store
from memtend.store.tables import corpora, memories

_KINDS = (Kind.RULE, Kind.DECISION, Kind.LESSON)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
# It maps each byte to a character and back, so the rest of a file stays as it is in any encoding.
_BYTES = "latin-1"
_BOM = "\ufeff".encode().decode(_BYTES)


class ExportedBlock(NamedTuple):
    text: str
    notes: list[str]


def as_block(home: Home, corpus: str, project: str | None, budget: int) -> ExportedBlock:
    project = home.policy(corpus).learning.project_named(project)
    with Store(home).read() as tx:
        corpora.get(tx, corpus)
        stored, now = memories.of_corpus(tx, corpus), tx.now
        disputed = set(memories.disputed(tx, corpus))
    teams = [
        memory
        for memory in stored
        if memory.is_standing
        and not (memory.expires_at and memory.expires_at <= now)
        and not (memory.subject or memory.scope is Scope.USER)
        and (not project or memory.scope is not Scope.PROJECT or _is_for(memory, project))
    ]
    wanted = [memory for memory in teams if memory.kind in _KINDS]
    settled = sorted((each for each in wanted if each.id not in disputed), key=_importance)
    entries = dict.fromkeys(
        Guideline(m.kind, f"({m.project}) {m.text}" if m.project and not project else m.text)
        for m in settled
    )
    text, shown = render(entries, budget)
    left_out = {
        "what did not fit --budget": len(entries) - shown,
        "what is disputed, until `memtend review` settles it": len(wanted) - len(settled),
        "core memories whose kind is not rule, decision or lesson": sum(
            memory.priority.is_core and memory.kind not in _KINDS for memory in teams
        ),
    }
    notes = [f"Left out {what}: {count}." for what, count in left_out.items() if count]
    if project and not any(memory.project and _is_for(memory, project) for memory in stored):
        notes.append(f"No memory is of the project {project}.")
    return ExportedBlock(text, notes)


def _is_for(memory: Memory, project: str) -> bool:
    return (memory.project or project).casefold() == project.casefold()


def _importance(memory: Memory) -> tuple[int, bool, int, float]:
    newest_first = -memory.created_at.timestamp()
    return -memory.priority.rank, not memory.protected, -memory.evidence, newest_first


def has_block(path: Path) -> bool:
    return path.is_file() and BEGIN.encode() in path.read_bytes()


def keep_in(path: Path, block: str) -> None:
    """Put the block in place of the old one, or at the end. An unchanged file is not written."""
    # CLAUDE.md is often a link to AGENTS.md.
    target = path.resolve()
    old = target.read_bytes().decode(_BYTES) if target.exists() else ""
    if "\0" in old:
        raise InputError(f"{path} is not UTF-8 text, and was left alone. Save it as UTF-8.")
    bom = _BOM if old.startswith(_BOM) else ""
    new = bom + _with_block(old.removeprefix(bom), block.encode().decode(_BYTES), path)
    if new == old:
        return
    draft = target.with_name(f".{target.name}.new")
    draft.write_bytes(new.encode(_BYTES))
    if target.exists():
        shutil.copymode(target, draft)
    draft.replace(target)


def _with_block(text: str, block: str, path: Path) -> str:
    newline = "\r\n" if "\r\n" in text else "\n"
    if not _markers(text):
        gap = "" if not text.strip() else newline * (1 if text.endswith("\n") else 2)
        text += f"{gap}{BEGIN}{newline}{END}{newline}"
    lines, markers = _LINE.findall(text), _markers(text)
    if list(markers.values()) != [BEGIN, END]:
        raise InputError(
            f"{path} was left alone. It needs one line {BEGIN} and then one line {END}, or "
            "neither, and no code fence that is left open."
        )
    first, last = markers
    return "".join([*lines[:first], block.replace("\n", newline), *lines[last + 1 :]])


def _markers(text: str) -> dict[int, str]:
    """By line. Those in a code fence are an example."""
    fences = (token.map for token in MarkdownIt().parse(text) if token.type == "fence")
    fenced = {number for span in fences if span for number in range(*span)}
    lines = enumerate(line.strip() for line in _LINE.findall(text))
    return {number: line for number, line in lines if line in (BEGIN, END) and number not in fenced}
