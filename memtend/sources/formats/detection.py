"""Tell a document's format from its shape, and hand it to that format's reader."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TypeVar

from memtend.errors import InputError
from memtend.schemas.conversation import Conversation
from memtend.schemas.memory import MemoryRecord
from memtend.sources import limits
from memtend.sources.connectors.files import InputStream
from memtend.sources.decoding import columnar
from memtend.sources.decoding.columns import holds_messages
from memtend.sources.decoding.delimited import delimited_records, find_header
from memtend.sources.decoding.json_records import follows_other_text, json_records, looks_like_json
from memtend.sources.decoding.values import as_object
from memtend.sources.formats import (
    chatgpt,
    claude_ai,
    claude_code,
    codex,
    mem0,
    native,
    native_memories,
    sharegpt,
    table,
)
from memtend.sources.formats.rows import RowRun
from memtend.sources.formats.tracing import langfuse, langsmith, otel
from memtend.sources.formats.tracing.span import TraceSpan
from memtend.sources.input_file import BrokenRecordError, Format, InputFile, Record

T = TypeVar("T")

# A conversation, or a part of one that other files may add to.
Said = Conversation | RowRun | TraceSpan

# The loosest shapes come last.
CONVERSATIONS: list[Format[Said]] = [
    *(module.FORMAT for module in (native, chatgpt, claude_ai, claude_code, codex, sharegpt)),
    *(module.FORMAT for module in (otel, langfuse, langsmith, table)),
]
MEMORIES = [mem0.FORMAT, native_memories.FORMAT]
CONVERSATION_FORMATS = [each.name for each in CONVERSATIONS]
MEMORY_FORMATS = [*(each.name for each in MEMORIES), "markdown"]

_RECORDS_TO_RECOGNISE = 200
_ENVELOPES = (
    "results",
    "memories",
    "conversations",
    "data",
    "items",
    "records",
    "rows",
    "spans",
    "traces",
    "observations",
    "runs",
)
_OUR_KEYS = re.compile(r'"(messages|mapping|chat_messages|conversations|resourceSpans|memory)"\s*:')
_MARKDOWN_NAME = re.compile(r"\.(md|mdc|markdown)(\.gz|\.zst)?$", re.IGNORECASE)
_MARKDOWN_LINE = re.compile(r"^(#{1,6} |[-*+] |---\s*$)", re.MULTILINE)
_TEXT_ABOVE_JSON = "has other text above its JSON, such as a comment. Remove that text."


class UnrelatedError(Exception):
    """The document is in none of the formats asked for. The message, if any, says what it is."""


def read_conversations(document: InputStream, source: InputFile, named: bool) -> Iterator[Said]:
    options = source.options
    head = _head(document, source)
    header = None if head.lstrip().startswith(("{", "[")) else find_header(head, options)
    is_table = header is not None and holds_messages(header.names, options)
    if columnar.is_parquet(document):
        rows = columnar.parquet_records(document)
    elif columnar.is_duckdb(document):
        rows = columnar.duckdb_records(document, options, named=named)
    elif columnar.is_sqlite(document):
        rows = columnar.sqlite_records(document, options, named=named)
    elif not is_table and follows_other_text(head):
        raise UnrelatedError(_TEXT_ABOVE_JSON)
    elif not is_table and looks_like_json(head):
        return _read_json(document, head, source, CONVERSATIONS, named)
    elif header and (is_table or (named and not _is_binary(document))):
        _refuse_wide_text(document, source)
        rows = delimited_records(document, header, options.encoding)
    else:
        raise UnrelatedError
    return read_rows(rows, source, named, ours=is_table)


def read_rows(
    rows: Iterator[Record], source: InputFile, named: bool, *, ours: bool
) -> Iterator[Said]:
    """The rows of a table, in a file or a database."""
    options = source.options
    first = list(islice(rows, _RECORDS_TO_RECOGNISE))
    if options.format in (None, "table") and named and not _shape(first, CONVERSATIONS, source):
        return table.read(chain(first, rows), source)  # It names the column that is missing.
    # A table's rows are native only in part: its columns go by their usual names.
    formats = [each for each in CONVERSATIONS if each is not native.FORMAT or options.format]
    return _read_records(chain(first, rows), source, formats, named, ours=ours)


def read_memories(document: InputStream, source: InputFile, named: bool) -> Iterator[MemoryRecord]:
    head = _head(document, source)
    wanted = source.options.format
    # Any text is valid Markdown, so in a folder only the name can tell notes from other files.
    is_markdown = bool(_MARKDOWN_NAME.search(document.name)) and not head.lstrip().startswith("{")
    if named and not is_markdown:
        shaped = _MARKDOWN_LINE.search(head) and not looks_like_json(head)
        is_markdown = wanted == "markdown" or bool(shaped)
    if is_markdown and wanted in (None, "markdown") and not _is_binary(document):
        from memtend.sources.formats.markdown import read_markdown

        _refuse_wide_text(document, source)
        stream = io.TextIOWrapper(io.BufferedReader(document), encoding=source.options.encoding)
        text = stream.read(limits.MAX_RECORD_CHARS + 1)
        if len(text) > limits.MAX_RECORD_CHARS:
            raise BrokenRecordError(limits.record_too_large())
        return read_markdown(text, source, document.path)
    if follows_other_text(head):
        raise UnrelatedError(_TEXT_ABOVE_JSON)
    if not looks_like_json(head):
        raise UnrelatedError
    return _read_json(document, head, source, MEMORIES, named)


def _head(document: InputStream, source: InputFile) -> str:
    """Enough to see the shape even in the wrong encoding, which then gets its own message."""
    encoding = source.options.encoding
    text = codecs.getincrementaldecoder(encoding)("replace").decode(document.head)
    return re.sub(r"\r\n?", "\n", text.replace("\0", "")).lstrip("\ufeff\ufffd")


def _is_wide(document: InputStream) -> bool:
    """Whether it starts as UTF-16 or UTF-32 does."""
    return bool(re.match(rb"\xff\xfe|\xfe\xff|([\t-~]\0){2}|(\0[\t-~]){2}", document.head))


def _is_binary(document: InputStream) -> bool:
    return bool(re.search(rb"[\0-\x08]", document.head[:16])) and not _is_wide(document)


def _refuse_wide_text(document: InputStream, source: InputFile) -> None:
    encoding = codecs.lookup(source.options.encoding).name
    if _is_wide(document) and not encoding.startswith(("utf-16", "utf-32")):
        raise InputError(
            f"{document.name} looks like UTF-16. Read it with --encoding utf-16, "
            "or save it as UTF-8."
        )


def _read_json(
    document: InputStream, head: str, source: InputFile, formats: Sequence[Format[T]], named: bool
) -> Iterator[T]:
    ours = bool(_OUR_KEYS.search(head))
    if named or ours:
        _refuse_wide_text(document, source)
    records = _opened(json_records(document, head, source.options.encoding), source)
    try:
        return _read_records(records, source, formats, named, ours=ours)
    except UnicodeError:
        if named or ours or re.search(r'"(role|sessionId|payload|text)"', head):
            raise
        raise UnrelatedError from None


def _opened(records: Iterator[Record], source: InputFile) -> Iterator[Record]:
    """Take records out of an envelope such as {"results": [...]}."""
    for record in records:
        key = next((key for key in _ENVELOPES if isinstance(record.fields.get(key), list)), None)
        inside = record.fields[key] if key else []
        entries = [Record("", as_object(entry)) for entry in inside[:_RECORDS_TO_RECOGNISE]]
        if (
            not key
            or _shape([record], [*CONVERSATIONS, *MEMORIES], source)
            or (entries and not _shape(entries, [*CONVERSATIONS, *MEMORIES], source))
        ):
            yield record
            continue
        for number, entry in enumerate(inside, 1):
            problem = None if isinstance(entry, dict) else "not a JSON object"
            yield Record(f"{record.position}, entry {number} of {key}", as_object(entry), problem)


def _shape(
    records: Iterable[Record], formats: Sequence[Format[T]], source: InputFile
) -> Format[T] | None:
    fits = (
        each
        for record in records
        for each in formats
        if each.recognises(record.fields, source.options)
    )
    return next(fits, None)


def _read_records(
    records: Iterator[Record],
    source: InputFile,
    formats: Sequence[Format[T]],
    named: bool,
    *,
    ours: bool,
) -> Iterator[T]:
    if source.options.format:
        formats = [each for each in formats if each.name == source.options.format]
        if named and formats:
            return formats[0].read(records, source)
    seen = []
    for record in islice(records, _RECORDS_TO_RECOGNISE):
        seen.append(record)
        if found := _shape([record], formats, source):
            return found.read(chain(seen, records), source)
    if (named or ours) and all(record.problem for record in seen):
        for record in seen:
            source.skip(record.position, record.problem or "")
        return iter(())
    is_table = any(holds_messages(record.fields, source.options) for record in seen)
    if named and is_table and formats and formats[-1].name == table.FORMAT.name:
        return formats[-1].read(chain(seen, records), source)  # It names the roles it lacks.
    if not source.options.format and _shape(seen, CONVERSATIONS, source):
        raise UnrelatedError("holds conversations, not memories. Read it with `memtend run`.")
    if not source.options.format and _shape(seen, MEMORIES, source):
        raise UnrelatedError("holds memories, not conversations. Load it with `memtend import`.")
    raise UnrelatedError
