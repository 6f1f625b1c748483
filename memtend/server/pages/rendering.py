"""Filling the templates. Every value is escaped."""

import re
from collections.abc import Mapping
from datetime import datetime
from difflib import SequenceMatcher
from http import HTTPStatus
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined
from starlette.responses import HTMLResponse

from memtend.reports.phrases import DONE, FIELDS
from memtend.rules.cautions import has_expired
from memtend.schemas.memory import (
    MAX_LABEL_CHARS,
    MAX_MEMORY_CHARS,
    Kind,
    Memory,
    Priority,
    Scope,
    Source,
)

# Below this share of common words, marking the differences would mark nearly everything.
_ALIKE = 0.5
_WORD_OR_GAP = re.compile(r"\w+\s*|\W\s*")


class DiffSpan(NamedTuple):
    text: str
    differs: bool


def render(template: str, status: int = HTTPStatus.OK, /, **values: object) -> HTMLResponse:
    return HTMLResponse(_templates.get_template(f"{template}.html").render(values), status)


def contrasted(text: str, other: str) -> list[DiffSpan]:
    """The text, with the words that the other one lacks set apart."""
    words = _WORD_OR_GAP.findall(text)
    others = _WORD_OR_GAP.findall(other)
    matcher = SequenceMatcher(None, [w.strip() for w in words], [w.strip() for w in others])
    if matcher.ratio() < _ALIKE:
        return [DiffSpan(text, False)]
    spans = []
    for tag, start, end, _, _ in matcher.get_opcodes():
        piece = "".join(words[start:end])
        bare = piece.rstrip()
        spans += [DiffSpan(bare, tag != "equal"), DiffSpan(piece[len(bare) :], False)]
    return [span for span in spans if span.text]


def changed_fields(before: Memory, after: Memory) -> list[str]:
    def shown(value: object) -> str:
        if isinstance(value, bool):
            return "yes" if value else "no"
        if isinstance(value, datetime):
            return _day(value)
        return (", ".join(value) if isinstance(value, tuple) else str(value or "")) or "none"

    return [
        f"{name.replace('_', ' ')}: {shown(old)} → {shown(new)}"
        for name in (*FIELDS, "evidence")
        if (old := getattr(before, name)) != (new := getattr(after, name))
    ]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{n:,} {DONE.get(what, _in_words(what))}" for what, n in counts.items())


def _day(moment: datetime) -> str:
    return f"{moment.day} {moment:%b %Y}"


def _in_words(name: str) -> str:
    return name.replace("_", " ")


_templates = Environment(
    loader=PackageLoader("memtend.server.pages"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters |= {
    "contrasted": contrasted,
    "counted": counted,
    "day": _day,
    "done": DONE.get,
    "in_words": _in_words,
    "minute": lambda moment: f"{moment.day} {moment:%b %Y, %H:%M} UTC",
    "tally": tally,
}
_templates.globals |= {
    "MAX_LABEL_CHARS": MAX_LABEL_CHARS,
    "MAX_MEMORY_CHARS": MAX_MEMORY_CHARS,
    "changed_fields": changed_fields,
    "has_expired": has_expired,
    "kinds": list(Kind),
    "priorities": list(Priority),
    "scopes": list(Scope),
    "sources": list(Source),
}
