"""Reading users' sources: conversations and memories out, and an account of the rest."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar

from memtend.errors import InputError
from memtend.schemas.conversation import Conversation, ConversationPiece
from memtend.schemas.memory import MemoryRecord
from memtend.schemas.reading import ReadOptions, Unreadable
from memtend.sources.connectors import urls
from memtend.sources.connectors.files import InputStream, Location, documents, expand, locate
from memtend.sources.connectors.objects import check_objects
from memtend.sources.connectors.urls import BlockReader, SourceError
from memtend.sources.databases import opened_table
from memtend.sources.decoding.columnar import numbered
from memtend.sources.decoding.columns import check_fields
from memtend.sources.decoding.values import as_object, clean
from memtend.sources.formats import detection, native, table
from memtend.sources.formats.detection import Said
from memtend.sources.gathering import gathered
from memtend.sources.input_file import TOO_DEEP, BrokenRecordError, InputFile, Record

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
    """Streams what sources hold. The account is complete once the stream has been used up."""

    def __init__(self, options: ReadOptions = _DEFAULTS, blocks: BlockReader | None = None) -> None:
        self.options = options
        self.unreadable: list[Unreadable] = []
        self.passed_over = 0
        self.notes: list[str] = []
        # The files that failed for a cause outside them, and so deserve another try.
        self.unreached: set[Location] = set()
        # The file that the latest memory came from.
        self.current_file = Path()
        self._blocks = blocks
        self._left_out: Counter[str] = Counter()
        # Records read, or held back as their owner asked. With none, reading has failed.
        self._found = 0
        self._opted_out = False

    def check(self, paths: Sequence[str]) -> None:
        """Raise at once for a source that is not there. One that needs a block is not tried."""
        expand([path for path in paths if path != "-" and not urls.scheme_of(path)])
        for url in (path for path in paths if not urls.block_for(path, self.options)):
            if urls.is_object_url(url):
                check_objects(url, self.options)
            elif urls.is_database_url(url):
                with opened_table(url, self.options, None) as (database, name):
                    database.table(name)

    def conversations(self, paths: Sequence[str | Path]) -> Iterator[Conversation]:
        """All that is in these files, objects and tables."""
        self._check_options(_MESSAGES)
        places = [path for path in paths if not urls.is_database_url(path)]
        in_files = self.conversations_in(locate(places, self.options, self._blocks), places)
        databases = map(str, filter(urls.is_database_url, paths))
        return chain(in_files, *map(self._whole_table, databases))

    def conversations_in(
        self, files: Mapping[Location, bool], given: Sequence[str | Path]
    ) -> Iterator[Conversation]:
        """The files that `locate` found. If paths are given, there must be some in them."""
        self._check_options(_MESSAGES)
        parts = (
            part
            for path, named in files.items()
            for part in self._read_file(path, named, _MESSAGES)
        )
        return self._at_least_one(self._gathered(parts), given, files, _MESSAGES.noun)

    def unattended(self, files: Mapping[Location, bool]) -> Iterator[Conversation]:
        """Nobody is there to take a bad file away, so it must not hold up the others."""
        self._check_options(_MESSAGES)

        def parts() -> Iterator[Said]:
            for path, named in files.items():
                try:
                    yield from self._read_file(path, named, _MESSAGES)
                except InputError as error:
                    self._skip_file(str(path), str(error))
                    if isinstance(error, SourceError):
                        self.unreached.add(path)

        return self._gathered(parts())

    def conversations_of_rows(self, name: str, rows: Iterator[Record]) -> Iterator[Conversation]:
        self._check_options(_MESSAGES)
        source = InputFile(name, self.options, self.unreadable)
        try:
            yield from self._gathered(detection.read_rows(rows, source, True, ours=True))
        except detection.UnrelatedError:
            raise InputError(f"{name} is not in the format {self.options.format}.") from None
        # A table comes in pages, and each would say the same.
        self.notes += [note for note in source.notes if note not in self.notes]

    def memories(self, paths: Sequence[str | Path]) -> Iterator[MemoryRecord]:
        wanted = _Wanted("memories", detection.MEMORY_FORMATS, detection.read_memories)
        self._check_options(wanted)
        if url := next(filter(urls.is_database_url, paths), None):
            raise InputError(
                f"Memories cannot be read from a {urls.scheme_of(url)}:// URL. Export them first."
            )
        files = locate(paths, self.options, self._blocks)
        found = (
            each for path, named in files.items() for each in self._read_file(path, named, wanted)
        )
        return self._at_least_one(found, paths, files, wanted.noun)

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

    def _whole_table(self, url: str) -> Iterator[Conversation]:
        with opened_table(url, self.options, self._blocks) as (database, name):
            yield from self.conversations_of_rows(database.name, numbered(database.rows(name)))

    def _gathered(self, parts: Iterable[Said]) -> Iterator[Conversation]:
        for conversation in gathered(parts):
            if _has_messages(conversation):
                yield conversation
            else:
                self._left_out["empty conversations"] += 1

    def _at_least_one(
        self,
        items: Iterable[T],
        given: Sequence[str | Path],
        files: Mapping[Location, bool],
        noun: str,
    ) -> Iterator[T]:
        count, broken = 0, len(self.unreadable)
        self._opted_out = False
        for item in items:
            count += 1
            yield item
        self.notes += _sentences(self._left_out)
        self._left_out.clear()
        where = ", ".join(map(str, given))
        if given and not files:
            self.notes.append(f"There are no files in {where}.")
        if count or self._opted_out or not (files and given):
            return
        if self.unreadable[broken:]:
            raise InputError(f"No {noun} could be read. {self.unreadable[broken]}.")
        if all(files.values()):
            raise InputError(f"{where} holds no {noun}. If it is a trace, turn on content capture.")
        raise InputError(f"No file in {where} holds {noun}. Name one to learn why.")

    def _read_file(self, path: Location, named: bool, wanted: _Wanted[T]) -> Iterator[T]:
        self.current_file = Path(str(path))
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
            self._opted_out |= source.opted_out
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


def _not_empty(document: InputStream, source: InputFile, named: bool) -> Iterator[Said]:
    for part in detection.read_conversations(document, source, named):
        if not isinstance(part, Conversation) or _has_messages(part):
            yield part
        else:
            source.left_out["empty conversations"] += 1


_MESSAGES = _Wanted("messages", detection.CONVERSATION_FORMATS, _not_empty)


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
    found = gathered(table.read(numbered(frame.iter_rows(named=True)), source))
    # A hand-over is whole, as it is over HTTP.
    conversations = [
        each.whole() if isinstance(each, ConversationPiece) else each for each in found
    ]
    if source.unreadable:
        raise InputError(f"{source.unreadable[0]}.")
    return filter(_has_messages, conversations)
