"""Reading users' files: conversations and memories out, and an account of the rest."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from memtend.errors import InputError
from memtend.schemas.conversation import Conversation
from memtend.schemas.memory import MemoryRecord
from memtend.schemas.reading import ReadOptions, Unreadable
from memtend.sources.connectors.files import InputStream, documents, expand
from memtend.sources.decoding.columnar import numbered
from memtend.sources.decoding.columns import check_fields
from memtend.sources.decoding.values import as_object, clean
from memtend.sources.formats import detection, native, table
from memtend.sources.input_file import TOO_DEEP, BrokenRecordError, InputFile

if TYPE_CHECKING:
    import polars

T = TypeVar("T")

_DEFAULTS = ReadOptions()


@dataclass(frozen=True)
class _Wanted(Generic[T]):
    noun: str
    formats: list[str]
    read: Callable[[InputStream, InputFile, bool], Iterator[T]]


class Reader:
    """Streams what files hold. The account is complete once the stream has been used up."""

    def __init__(self, options: ReadOptions = _DEFAULTS) -> None:
        self.options = options
        self.unreadable: list[Unreadable] = []
        self.passed_over = 0
        self.notes: list[str] = []
        # The file that the latest record came from.
        self.current_file = Path()
        self._left_out: Counter[str] = Counter()
        # Records read, or held back as their owner asked. With none, reading has failed.
        self._found = 0

    def conversations(self, paths: Sequence[str | Path]) -> Iterator[Conversation]:
        wanted = _Wanted("messages", detection.CONVERSATION_FORMATS, _conversations_with_messages)
        self._check_options(wanted)
        return self._read(paths, expand(paths), wanted)

    def conversations_of(self, path: Path, *, named: bool) -> Iterator[Conversation]:
        """One file of those that `expand` lists. One that was not named may hold none."""
        wanted = _Wanted("messages", detection.CONVERSATION_FORMATS, _conversations_with_messages)
        self._check_options(wanted)
        return self._read_file(path, named, wanted)

    def memories(self, paths: Sequence[str | Path]) -> Iterator[MemoryRecord]:
        wanted = _Wanted("memories", detection.MEMORY_FORMATS, detection.read_memories)
        self._check_options(wanted)
        return self._read(paths, expand(paths), wanted)

    def _check_options(self, wanted: _Wanted[T]) -> None:
        check_fields(self.options)
        if self.options.format not in (None, *wanted.formats):
            raise InputError(
                f"--format {self.options.format} is not a format for {wanted.noun}. "
                f"Use one of: {', '.join(wanted.formats)}."
            )
        try:
            "a".encode(self.options.encoding)
        except (LookupError, ValueError):
            raise InputError(
                f"--encoding {self.options.encoding} is not known. Try utf-8, utf-16 or cp1252."
            ) from None

    def _read(
        self, paths: Sequence[str | Path], files: dict[Path, bool], wanted: _Wanted[T]
    ) -> Iterator[T]:
        found, broken = self._found, len(self.unreadable)
        for path, named in files.items():
            yield from self._read_file(path, named, wanted)
        self.notes += _sentences(self._left_out)
        self._left_out.clear()
        where = ", ".join(map(str, paths))
        if paths and not files:
            self.notes.append(f"There are no files in {where}.")
        elif files and self._found == found and self.unreadable[broken:]:
            raise InputError(f"No {wanted.noun} could be read. {self.unreadable[broken]}.")
        elif files and self._found == found:
            raise InputError(f"No file in {where} holds {wanted.noun}. Name one to learn why.")

    def _read_file(self, path: Path, named: bool, wanted: _Wanted[T]) -> Iterator[T]:
        self.current_file = path
        before = (self._found, len(self.unreadable))
        name = "standard input" if str(path) == "-" else str(path)
        unknown = (
            f"is not in a known format for {wanted.noun} ({', '.join(wanted.formats)}). "
            "If it is one of them, name it with --format; save a spreadsheet as CSV."
        )
        verdict = unknown
        for document in documents(path, self._skip_file):
            source = InputFile(clean(document.name), self.options, self.unreadable, self.notes)
            at_start = (self._found, len(self.unreadable))
            try:
                yield from self._read_document(
                    document, source, named and document.name == name, wanted
                )
                verdict = " ".join([f"holds no {wanted.noun}.", *_sentences(source.left_out)])
            except detection.UnrelatedError as error:
                verdict = str(error) or (verdict if document.head.strip() else "is empty.")
            self._left_out += source.left_out
            self._found += source.opted_out
            self.passed_over += at_start == (self._found, len(self.unreadable))
        if named and before == (self._found, len(self.unreadable)):
            raise InputError(f"{name} {verdict}")

    def _read_document(
        self, document: InputStream, source: InputFile, named: bool, wanted: _Wanted[T]
    ) -> Iterator[T]:
        try:
            for item in wanted.read(document, source, named):
                self._found += 1
                yield item
        except BrokenRecordError as error:
            self._skip_file(document.name, str(error))
        except UnicodeError:
            encoding = self.options.encoding.removesuffix("-sig")
            raise InputError(
                f"{source.name} is not {encoding} text. Name its encoding with --encoding "
                "(Windows programs often save cp1252), or save it as UTF-8."
            ) from None

    def _skip_file(self, name: str, reason: str) -> None:
        self.unreadable.append(Unreadable(path=clean(name), position="whole file", reason=reason))


def _sentences(left_out: Counter[str]) -> list[str]:
    return [f"Left out {what}: {count}." for what, count in left_out.items()]


def _has_messages(conversation: Conversation) -> bool:
    return any(message.content.strip() or message.tool_calls for message in conversation.messages)


def _conversations_with_messages(
    document: InputStream, source: InputFile, named: bool
) -> Iterator[Conversation]:
    for conversation in detection.read_conversations(document, source, named):
        if _has_messages(conversation):
            yield conversation
        else:
            source.left_out["empty conversations"] += 1


def find_files(paths: Sequence[str | Path]) -> list[Path]:
    """Files, folders and globs as a sorted list of files. Hidden folders inside are skipped."""
    return list(expand(paths))


def parse_conversation(record: Mapping[str, object]) -> Conversation:
    """One native record."""
    try:
        conversation = native.parse(as_object(record), InputFile("the conversation", _DEFAULTS))
    except BrokenRecordError as error:
        raise InputError(f"The conversation cannot be read: {error}.") from None
    except RecursionError:
        raise InputError(f"The conversation cannot be read: {TOO_DEEP}.") from None
    if conversation is None:
        raise InputError("The conversation is marked do-not-remember. Leave it out.")
    if not _has_messages(conversation):
        raise InputError("The conversation has no messages. Leave it out until it has some.")
    return conversation


def conversations_from_frame(
    frame: "polars.DataFrame", options: ReadOptions = _DEFAULTS
) -> Iterator[Conversation]:
    """A row for each message, or for each conversation. A broken row is an error, not a skip."""
    check_fields(options)
    source = InputFile("The frame", options)
    conversations = list(table.read(numbered(frame.iter_rows(named=True)), source))
    if source.unreadable:
        raise InputError(f"{source.unreadable[0]}.")
    return filter(_has_messages, conversations)
