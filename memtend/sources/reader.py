"""The one door to users' files."""

import glob
import json
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import ValidationError

from memtend.errors import InputError, explain
from memtend.schemas.conversation import Conversation
from memtend.schemas.memory import MemoryRecord
from memtend.schemas.reading import ReadOptions, Unreadable

if TYPE_CHECKING:
    import polars

T = TypeVar("T")


class Reader:
    def __init__(self, options: ReadOptions = ReadOptions()) -> None:  # noqa: B008
        self.options = options
        self.unreadable: list[Unreadable] = []
        self.passed_over = 0
        self.notes: list[str] = []

    def conversations(self, paths: Sequence[str | Path]) -> Iterator[Conversation]:
        return self._read(find_files(paths), parse_conversation)

    def memories(self, paths: Sequence[str | Path]) -> Iterator[MemoryRecord]:
        return self._read(find_files(paths), _parse_memory)

    def _read(self, files: list[Path], parse: Callable[[Any], T]) -> Iterator[T]:
        for path in files:
            with sys.stdin.buffer if str(path) == "-" else path.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    try:
                        if line.strip():
                            yield parse(json.loads(line))
                    except (InputError, ValueError) as error:
                        self.unreadable.append(
                            Unreadable(path=str(path), position=f"line {number}", reason=str(error))
                        )


def find_files(paths: Sequence[str | Path]) -> list[Path]:
    found: set[Path] = set()
    for path in map(Path, paths):
        if path.is_dir():
            found.update(path.rglob("*.jsonl"))
        elif path.exists() or str(path) == "-":
            found.add(path)
        elif matches := glob.glob(str(path), recursive=True):  # noqa: PTH207
            found.update(map(Path, matches))
        else:
            raise InputError(f"{path} does not exist.")
    return sorted(found)


def parse_conversation(record: Mapping[str, object]) -> Conversation:
    given = record.get("messages")
    if not isinstance(given, list):
        raise InputError("messages is not a list")
    keys = ("id", "role", "content", "name", "timestamp", "tool_calls", "tool_call_id")
    messages = [
        {"id": f"m{number}"} | {key: message[key] for key in keys if message.get(key)}
        for number, message in enumerate(given, 1)
    ]
    head = {key: record.get(key) for key in ("id", "subject", "project")}
    try:
        return Conversation.model_validate(head | {"messages": messages})
    except ValidationError as error:
        raise InputError(explain(error)) from None


def _parse_memory(record: Mapping[str, object]) -> MemoryRecord:
    known = {key: value for key, value in record.items() if key in MemoryRecord.model_fields}
    try:
        return MemoryRecord.model_validate(known)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def conversations_from_frame(
    frame: "polars.DataFrame", options: ReadOptions
) -> Iterator[Conversation]:
    return map(parse_conversation, frame.iter_rows(named=True))
