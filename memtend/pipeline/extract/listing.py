"""What lies behind a corpus's sources: stamped files and objects, and tables to follow."""

import glob
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from memtend.errors import InputError
from memtend.home import Home
from memtend.schemas.policy import Policy
from memtend.sources.connectors import urls
from memtend.sources.connectors.files import Location, expand
from memtend.sources.connectors.objects import StoredObject, find_objects, nothing_at
from memtend.sources.connectors.urls import BlockReader, SourceError

if TYPE_CHECKING:
    from memtend.sources.connectors.database import Database

# They decide how a source is reached, and not what is made of it.
_OF_ACCESS = {"cursor", "look_back", "credential_blocks"}
_BESIDE_SQLITE = ("-wal", "-shm", "-journal")


@dataclass(frozen=True)
class SourceFile:
    location: Location
    # As opposed to found in a folder or by a glob.
    named: bool
    # It changes when the file does.
    stamp: str


@dataclass
class SourceListing:
    # By the keyed hash of the source that they were found under.
    files: dict[str, list[SourceFile]] = field(default_factory=dict)
    # The URL of each database, by its number among the sources.
    databases: dict[int, str] = field(default_factory=dict)
    # For Prefect, so they quote no source.
    findings: list[str] = field(default_factory=list)
    # The same in full, for the terminal.
    notes: list[str] = field(default_factory=list)

    def changed(self, known: set[str]) -> dict[Location, bool]:
        changed: dict[Location, bool] = {}
        for file in (file for files in self.files.values() for file in files):
            if file.stamp not in known:
                changed[file.location] = file.named or changed.get(file.location, False)
        return changed

    @contextmanager
    def trying(self, number: int) -> Iterator[None]:
        """One source that fails must not hold up the others."""
        try:
            yield
        except InputError as error:
            cause = error.cause if isinstance(error, SourceError) else "`memtend run` says why"
            self.findings.append(f"Entry {number} of `sources` cannot be read: {cause}.")
            self.notes.append(str(error))


class Stamper:
    """Names files and tables by keyed hashes, since a path can name a person."""

    def __init__(self, home: Home, policy: Policy, subject: str | None = None) -> None:
        self._home, self._cursor = home, policy.read.cursor
        # Other settings can make something else of the same bytes.
        read = policy.read.model_dump_json(exclude=_OF_ACCESS)
        self._settings = f"{read} {policy.intake.min_messages}{f' {subject}' if subject else ''}"

    def source(self, given: str) -> str:
        return self._home.keyed("source", given)

    def table(self, database: "Database") -> str:
        return self.source(f"{database.identity} {self._cursor} {self._settings}")

    def files(self, found: Mapping[Location, bool]) -> list[SourceFile]:
        files = []
        for location, named in found.items():
            # SQLite's own files change when it is merely read.
            owners = (str(location).removesuffix(ending) for ending in _BESIDE_SQLITE)
            if any(owner != str(location) and Path(owner) in found for owner in owners):
                continue
            with suppress(FileNotFoundError):
                state = f"{location} {_version(location)} {self._settings}"
                files.append(SourceFile(location, named, self._home.keyed("file", state)))
        return files


def list_sources(
    home: Home, policy: Policy, stamper: Stamper, blocks: BlockReader | None
) -> SourceListing:
    listing = SourceListing()
    for number, source in enumerate(policy.sources, start=1):
        found: dict[Location, bool] = {}
        if urls.is_database_url(source):
            listing.databases[number] = source
        elif urls.is_object_url(source):
            with listing.trying(number):
                found.update(find_objects(source, policy.read, blocks).items())
                if not found and not glob.has_magic(source):
                    raise nothing_at(source)
                listing.files[stamper.source(source)] = stamper.files(found)
        elif (local := _local_files(home, source)) is not None:
            found.update(local.items())
            listing.files[stamper.source(source)] = stamper.files(found)
        else:
            listing.findings.append(
                f"Entry {number} of `sources` matches nothing, or cannot be listed."
            )
    return listing


def _local_files(home: Home, source: str) -> dict[Path, bool] | None:
    """Relative sources start at the home, as a worker's own directory could be any."""
    given = os.path.expanduser(source)  # noqa: PTH111 (Path's raises on an unknown user)
    is_glob = glob.has_magic(given) and not (home.root / given).exists()
    start = Path(glob.escape(str(home.root))) if is_glob else home.root
    try:
        return expand([start / given])
    except InputError:
        is_empty_inbox = is_glob and (home.root / given).parent.is_dir()
        return {} if is_empty_inbox else None


def _version(location: Location) -> str:
    if isinstance(location, StoredObject):
        return f"{location.size} {location.version}"
    now = location.stat()
    version = f"{now.st_size} {now.st_mtime_ns} {now.st_ctime_ns}"
    # New rows of a SQLite database may be only in its log.
    log = Path(f"{location}-wal")
    if log.is_file() and (logged := log.stat()).st_size:
        version += f" {logged.st_size} {logged.st_mtime_ns}"
    return version
