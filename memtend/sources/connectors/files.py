"""Find files and unpack them into streams."""

import glob
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import zstandard

from memtend.errors import InputError
from memtend.schemas.reading import ReadOptions
from memtend.sources import limits
from memtend.sources.connectors.objects import StoredObject, find_objects, nothing_at
from memtend.sources.connectors.urls import BlockReader, is_object_url
from memtend.sources.input_file import BrokenRecordError

STDIN = Path("-")
HEAD_BYTES = 2**16

Location = Path | StoredObject

_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, zstandard.ZstdError)
# zipfile raises these too, for a password, an unknown method or a damaged directory.
_ZIP_DAMAGE = (*_DAMAGE, RuntimeError, ValueError)


def locate(
    paths: Sequence[str | Path], options: ReadOptions, blocks: BlockReader | None
) -> dict[Location, bool]:
    """As `expand`, for the URLs of object stores too."""
    found: dict[Location, bool] = {}
    found.update(expand([path for path in paths if not is_object_url(path)]).items())
    for url in map(str, filter(is_object_url, paths)):
        if not (objects := find_objects(url, options, blocks)):
            raise nothing_at(url)
        found.update(sorted(objects.items(), key=lambda pair: pair[0].url))
    return found


def expand(paths: Sequence[str | Path]) -> dict[Path, bool]:
    """Every file once, sorted, and whether it was named rather than found."""
    files: dict[str, tuple[Path, bool]] = {}
    for given in paths:
        path = Path(os.path.expanduser(given))  # noqa: PTH111 (Path's raises on an unknown user)
        exists = str(given) == "-" or (given != "" and os.path.exists(path))  # noqa: PTH110
        matches = [path] if exists else list(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
        if given == "" or not matches:
            raise InputError(f"{given or 'An empty path'} does not exist. Check the path.")
        for match in matches:
            if match != STDIN and match.is_dir():
                for file in _walk(match):
                    files.setdefault(os.path.realpath(file), (file, False))
            elif exists:
                files[os.path.realpath(match)] = (match, True)
            else:
                files.setdefault(os.path.realpath(match), (match, False))
    return dict(sorted(files.values()))


def _walk(root: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename} cannot be listed: {error.strerror}.")

    for folder, below, names in os.walk(root, onerror=refuse):
        below[:] = sorted(name for name in below if not name.startswith("."))
        yield from filter(Path.is_file, (Path(folder, name) for name in sorted(names)))


@dataclass
class _UnpackLimit:
    """The bytes that one file may still unpack to, shared by all that is inside it."""

    left: int

    def require(self, size: int) -> None:
        if size > self.left:
            raise BrokenRecordError(
                f"it unpacks to over {limits.MAX_UNPACKED_BYTES // limits.MEGABYTE} MB and "
                f"{limits.MAX_UNPACKED_RATIO} times its size; if that is right, unpack it first"
            )


class InputStream(io.RawIOBase):
    """A stream that is read once, whose first bytes can be looked at beforehand."""

    def __init__(
        self,
        name: str,
        stream: Any,
        location: Location | None = None,
        allowance: _UnpackLimit | None = None,
    ) -> None:
        self.name = name
        self.path = location if isinstance(location, Path) else None
        self._location = location
        self._stream = stream
        self._allowance = allowance
        self._damage: str | None = None
        self.head = b""
        while len(self.head) < HEAD_BYTES and (more := self._next(HEAD_BYTES)):
            self.head += more
        if self._damage and not self.head:
            raise BrokenRecordError(self._damage)
        self._replay = io.BytesIO(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._replay.read(len(buffer)) or self._next(len(buffer))
        if self._damage and not data:
            raise BrokenRecordError(self._damage)
        buffer[: len(data)] = data
        return len(data)

    def _next(self, size: int) -> bytes:
        # Damage is raised only once all that came before it has been handed over.
        try:
            data: bytes = b"" if self._damage else self._stream.read1(size)
        except _DAMAGE:
            self._damage = "the file is damaged or cut short; copy or export it again"
            return b""
        if self._allowance:
            self._allowance.require(len(data))
            self._allowance.left -= len(data)
        return data

    @contextmanager
    def seekable_source(self) -> Iterator[Path | IO[bytes]]:
        """For the formats that cannot be read from front to back."""
        stored = self._location if isinstance(self._location, StoredObject) else None
        with stored.open() if stored else self.on_disk() as source:
            yield source

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """A path, for the databases that can be opened in no other way."""
        if self.path:
            yield self.path
            return
        with tempfile.TemporaryDirectory(prefix="memtend-") as folder:
            path = Path(folder, "unpacked")
            with path.open("wb") as copy:
                shutil.copyfileobj(self, copy)
            yield path


def documents(path: Location, skip: Callable[[str, str], None]) -> Iterator[InputStream]:
    """What a file holds once unpacked. `skip` gets the name and fault of what will not open."""
    name = "standard input" if path == STDIN else str(path)
    try:
        opened, size = _open(path)
        with opened as stream:
            allowance = _UnpackLimit(
                max(limits.MAX_UNPACKED_BYTES, limits.MAX_UNPACKED_RATIO * (size or 0))
            )
            packed = InputStream(name, stream, None if size is None else path)
            yield from _unpack(packed, allowance, skip)
    except OSError as error:
        skip(name, f"it cannot be opened ({error.strerror})")
    except BrokenRecordError as error:
        skip(name, str(error))


def _open(path: Location) -> tuple[AbstractContextManager[Any], int | None]:
    """The stream and its size. A pipe has none, and cannot be opened again."""
    if isinstance(path, StoredObject):
        return path.open(), path.size
    if path == STDIN:
        return nullcontext(sys.stdin.buffer), None
    size = path.stat().st_size if path.is_file() else None
    return path.open("rb"), size


def _unpack(
    packed: InputStream, allowance: _UnpackLimit, skip: Callable[[str, str], None], depth: int = 0
) -> Iterator[InputStream]:
    if depth > limits.MAX_ARCHIVE_DEPTH:
        raise BrokenRecordError(f"it is packed over {limits.MAX_ARCHIVE_DEPTH} deep; unpack it")
    stream: Any
    if packed.head.startswith(b"PK\x03\x04"):
        yield from _members(packed, allowance, skip, depth)
        return
    if packed.head.startswith(b"\x1f\x8b"):
        stream = gzip.GzipFile(fileobj=io.BufferedReader(packed), mode="rb")
    elif packed.head.startswith(b"\x28\xb5\x2f\xfd"):
        stream = zstandard.ZstdDecompressor().stream_reader(
            io.BufferedReader(packed), read_across_frames=True
        )
    else:
        yield packed
        return
    yield from _unpack(
        InputStream(packed.name, stream, None, allowance), allowance, skip, depth + 1
    )


def _members(
    packed: InputStream, allowance: _UnpackLimit, skip: Callable[[str, str], None], depth: int
) -> Iterator[InputStream]:
    with packed.seekable_source() as source:
        try:
            archive = zipfile.ZipFile(source)
        except _ZIP_DAMAGE:
            raise BrokenRecordError("the ZIP is damaged or cut short; download it again") from None
        with archive:
            members = [item for item in archive.infolist() if not item.filename.endswith("/")]
            allowance.require(sum(member.file_size for member in members))
            for member in sorted(members, key=lambda member: member.filename):
                name = f"{packed.name}/{member.filename}"
                try:
                    with archive.open(member) as stream:
                        inner = InputStream(name, stream, None, allowance)
                        yield from _unpack(inner, allowance, skip, depth + 1)
                except BrokenRecordError as error:
                    skip(name, str(error))
                except _ZIP_DAMAGE:
                    skip(name, "it is damaged or needs a password; unpack the ZIP first")
