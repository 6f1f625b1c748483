"""What every format works with: records in, and an account of what was left out."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from memtend.errors import InputError
from memtend.schemas.reading import ReadOptions, Unreadable
from memtend.sources.decoding.times import Calendar

T = TypeVar("T", covariant=True)
Fields = Mapping[str, Any]

TOO_DEEP = "it is nested too deeply"


class BrokenRecordError(InputError):
    """One record cannot be read, and the rest can. The message never quotes what was said."""


class Record(NamedTuple):
    """A JSON object or a table row, or the reason why there is none at this position."""

    position: str
    fields: Fields
    problem: str | None = None
    # The last line of a file that may still be being written.
    unfinished: bool = False


@dataclass
class InputFile:
    """One file as it is being read."""

    name: str
    options: ReadOptions
    unreadable: list[Unreadable] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    # Whether its owner asked for something in it not to be remembered.
    opted_out: bool = False

    def __post_init__(self) -> None:
        self.calendar = Calendar(self.options.date_format)

    def skip(self, position: str, reason: str) -> None:
        self.unreadable.append(Unreadable(path=self.name, position=position, reason=reason))

    def note(self, remark: str) -> None:
        self.notes.append(f"{self.name} {remark}")

    def opt_out(self) -> None:
        self.opted_out = True
        self.left_out["conversations marked do-not-remember"] += 1

    @contextmanager
    def at(self, position: str) -> Iterator[None]:
        """Skip a broken record; give any other input error its place."""
        try:
            yield
        except BrokenRecordError as error:
            self.skip(position, str(error))
        except RecursionError:
            self.skip(position, TOO_DEEP)
        except InputError as error:
            raise InputError(f"{self.name}, {position}: {error}") from None

    def sound(self, records: Iterable[Record], *, growing: bool = False) -> Iterator[Record]:
        """The records that could be parsed. The others are reported."""
        for record in records:
            if record.unfinished and growing:
                self.note("ends in a half-written line, which is left for the next run.")
            elif record.problem:
                self.skip(record.position, record.problem)
            else:
                yield record


@dataclass(frozen=True)
class Format(Generic[T]):
    name: str
    recognises: Callable[[Fields, ReadOptions], bool]
    read: Callable[[Iterable[Record], InputFile], Iterator[T]]


def one_by_one(
    parse: Callable[[Fields, InputFile], T | None],
) -> Callable[[Iterable[Record], InputFile], Iterator[T]]:
    """The `read` of a format whose records stand alone."""

    def read(records: Iterable[Record], source: InputFile) -> Iterator[T]:
        for record in source.sound(records):
            parsed = None
            with source.at(record.position):
                parsed = parse(record.fields, source)
            if parsed is not None:
                yield parsed

    return read
