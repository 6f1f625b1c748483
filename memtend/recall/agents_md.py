"""The block that memtend keeps in an AGENTS.md, and how to recognise it when it comes back."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from memtend.recall.sections import TITLES
from memtend.schemas.base import CHARS_PER_TOKEN
from memtend.schemas.memory import Kind

BEGIN, END = "<!-- memtend:begin -->", "<!-- memtend:end -->"
_TITLE = "## Team memory"
# Claude Code drops comments, so this is all that marks a copy that has been through it.
_NOTICE = "memtend writes this section from its memory, and replaces any edit to it."
_OPENING = f"{BEGIN}\n\n{_TITLE}\n\n{_NOTICE}\n"
_CLOSING = f"\n{END}\n"

_PATH = re.compile(r"[\w@./\\~+-]*[\w@]")
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# A tool's result may have its line breaks escaped.
_MARKED = re.compile(rf"{BEGIN}(?=[ \t]*(?:[\r\n]|\\+[rn]))(?:(?!{BEGIN}).)*?{END}", re.DOTALL)
_UNMARKED = re.compile(
    rf"(?:{_TITLE}\s+)?{re.escape(_NOTICE)}(?:\s*+^### .*(?:\s*+^- .*)(?:\n- .*)*+)*+", re.MULTILINE
)


class Guideline(NamedTuple):
    kind: Kind
    text: str


def render(entries: Iterable[Guideline], budget: int) -> tuple[str, int]:
    """The block, and how many entries it holds. Give the most important first."""
    room = budget * CHARS_PER_TOKEN - len(_OPENING) - len(_CLOSING)
    sections: dict[Kind, list[str]] = {}
    for kind, text in entries:
        lines = [
            *([] if kind in sections else [f"\n### {TITLES[kind]}\n\n"]),
            f"- {_inert(text)}\n",
        ]
        if (chars := sum(map(len, lines))) <= room:
            room -= chars
            sections.setdefault(kind, []).extend(lines)
    if not sections:
        return f"{BEGIN}\n{END}\n", 0
    body = [line for lines in sections.values() for line in lines]
    return f"{_OPENING}{''.join(body)}{_CLOSING}", len(body) - len(sections)


def _inert(text: str) -> str:
    """On one line, with no comment that could close the block and no `@` that imports a file."""
    text = " ".join(_CONTROLS.sub(" ", text).split())
    if "@" in text:
        # An `@` is safe between backticks. The text's own go, as they could pair with those.
        text = _PATH.sub(_quoted_if_import, text.replace("`", ""))
    return text.replace("<!--", "&lt;!--").replace("-->", "--&gt;")


def _quoted_if_import(word: re.Match[str]) -> str:
    return f"`{word[0]}`" if "@" in word[0] else word[0]


def without_exports(text: str) -> str:
    """Remove the block from a file or a message, so that memory does not learn from itself."""
    return _UNMARKED.sub("", _MARKED.sub("", text)) if "memtend" in text else text
