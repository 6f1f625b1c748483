"""Stream the records of JSON Lines, a JSON list or JSON documents, going on past broken ones."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from itertools import count

from memtend.sources import limits
from memtend.sources.connectors.files import InputStream
from memtend.sources.input_file import TOO_DEEP, BrokenRecordError, Record

_DECODER = json.JSONDecoder(strict=False)
_BLANK = re.compile(r"[\s\ufeff\0\x1a]*")
_BETWEEN = re.compile(r"[\s\ufeff\0\x1a,]*")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|[\[\]{},]', re.DOTALL)
_LIST = re.compile(r'\s*\[\s*(?:[{\["\]]|null|-?\d+\s*[,\]]|\Z)')
# An object whose first line leaves it open, unless the next line starts a record of its own.
_SPREAD_OBJECT = re.compile(r'\s*\{(?:(?:.*[\[{])?[ \t\r]*\n|.*[,:][ \t\r]*\n\s*["\[])')
_BELOW_TEXT = re.compile(r"\s*+(?:[^\s\[{].*+\s*+){1,5}[\[{][ \t]*\n")
_OBJECT_LINE = re.compile(r'\A\s*\{|^\{\s*"', re.MULTILINE)


def looks_like_json(head: str) -> bool:
    return bool(_LIST.match(head) or _OBJECT_LINE.search(head))


def follows_other_text(head: str) -> bool:
    return bool(_BELOW_TEXT.match(head))


def json_records(document: InputStream, head: str, encoding: str) -> Iterator[Record]:
    text = _Text(document, encoding)
    try:
        if _LIST.match(head):
            yield from _entries(text)
        elif _SPREAD_OBJECT.match(head):
            while text.skip(_BETWEEN):
                yield _value(text, f"line {text.line}")
        else:
            yield from _lines(text)
    except BrokenRecordError as error:
        yield Record(f"line {text.line} onwards", {}, str(error))


class _Text:
    """A window on the text that holds at least the record being read."""

    def __init__(self, document: InputStream, encoding: str) -> None:
        self._document = document
        # Never told that the input has ended: a growing file may stop inside a character.
        self._decoder = io.IncrementalNewlineDecoder(
            codecs.getincrementaldecoder(encoding)(), translate=True
        )
        self.window = ""
        self.at = 0
        self.line = 1

    def widen(self) -> bool:
        """Double what is in view, which keeps the time for a long record linear."""
        held = len(self.window) - self.at
        if held > limits.MAX_RECORD_CHARS:
            raise BrokenRecordError(limits.record_too_large())
        wanted = min(max(held, limits.MEGABYTE), limits.MAX_RECORD_CHARS + 1 - held)
        pieces = [self.window[self.at :]]
        try:
            while wanted > 0 and (data := self._document.read(min(wanted, limits.MEGABYTE))):
                pieces.append(self._decoder.decode(data))
                wanted -= len(data)
        except BrokenRecordError:
            if len(pieces) == 1:  # Otherwise it is met again, after these pieces are used.
                raise
        self.window, self.at = "".join(pieces), 0
        return len(pieces) > 1

    def advance(self, to: int) -> None:
        self.line += self.window.count("\n", self.at, to)
        self.at = to

    def skip(self, pattern: re.Pattern[str]) -> str:
        """Move past a run of the pattern and give the next character, if there is one."""
        while True:
            if run := pattern.match(self.window, self.at):
                self.advance(run.end())
            if self.at < len(self.window) or not self.widen():
                return self.window[self.at : self.at + 1]


def _lines(text: _Text) -> Iterator[Record]:
    while text.skip(_BLANK):
        while (end := text.window.find("\n", text.at)) < 0 and text.widen():
            pass
        last = end < 0
        end = len(text.window) if last else end
        record = _parse(text.window[text.at : end].rstrip(", \t\r\0\x1a"), f"line {text.line}")
        text.advance(end)
        yield record._replace(unfinished=True) if last and record.problem else record


def _entries(text: _Text) -> Iterator[Record]:
    text.skip(_BLANK)
    text.advance(text.at + 1)
    for number in count(1):
        following = text.skip(_BETWEEN)
        if following == "]":
            break
        if not following:
            raise BrokenRecordError("the list is cut short; copy or export the file again")
        yield _value(text, f"entry {number} (line {text.line})")
    text.advance(text.at + 1)
    if text.skip(_BLANK):
        raise BrokenRecordError("more follows the end of the list; keep one list to a file")


def _value(text: _Text, position: str) -> Record:
    while True:
        try:
            value, end = _DECODER.raw_decode(text.window, text.at)
        except (ValueError, RecursionError):
            # Either the value is broken, or its end is not yet in view.
            if closed := _end_of_value(text.window, text.at):
                record = _parse(text.window[text.at : closed], position)
                text.advance(closed)
                return record
            if not text.widen():
                raise BrokenRecordError(
                    "the JSON is cut short, or a quote or bracket is never closed"
                ) from None
        else:
            text.advance(end)
            return _record(value, position)


def _end_of_value(window: str, start: int) -> int | None:
    depth = 0
    for token in _TOKEN.finditer(window, start):
        mark = window[token.start()]
        depth += (mark in "[{") - (mark in "]}")
        if depth < 0 or (depth == 0 and mark == ","):
            return max(token.start(), start + 1)
        if depth == 0 and mark != '"':
            return token.end()
        if depth > limits.MAX_SKIPPED_DEPTH:
            raise BrokenRecordError(TOO_DEEP)
    return None


def _parse(text: str, position: str) -> Record:
    try:
        return _record(_DECODER.decode(text), position)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        return Record(position, {}, f"not valid JSON ({cause} at character {error.pos + 1})")
    except ValueError:
        return Record(position, {}, "a number in it has thousands of digits")
    except RecursionError:
        return Record(position, {}, TOO_DEEP)


def _record(value: object, position: str) -> Record:
    if isinstance(value, dict):
        return Record(position, value)
    return Record(position, {}, "not a JSON object")
