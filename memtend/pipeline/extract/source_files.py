"""The files behind a corpus's `sources`, each with a stamp that changes when the file does."""

import glob
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from memtend.errors import InputError
from memtend.home import Home
from memtend.schemas.policy import Policy
from memtend.sources.connectors.files import expand


@dataclass(frozen=True)
class SourceFile:
    path: Path
    # As opposed to found in a folder or by a glob.
    named: bool
    # A keyed hash, since a path can name a person.
    stamp: str


@dataclass(frozen=True)
class SourceListing:
    files: list[SourceFile]
    findings: list[str]


def list_sources(home: Home, policy: Policy) -> SourceListing:
    """Relative sources start at the home, as a worker's own directory could be any."""
    found: dict[Path, bool] = {}
    findings = []
    for number, source in enumerate(policy.sources, start=1):
        given = os.path.expanduser(source)  # noqa: PTH111 (Path's raises on an unknown user)
        is_glob = glob.has_magic(given) and not (home.root / given).exists()
        start = Path(glob.escape(str(home.root))) if is_glob else home.root
        try:
            found |= expand([start / given])
        except InputError:
            # An inbox is often empty. The entry is not quoted, as findings reach Prefect.
            is_empty_inbox = is_glob and (home.root / given).parent.is_dir()
            if not is_empty_inbox:
                findings.append(
                    f"Entry {number} of `sources` matches nothing, or cannot be listed."
                )

    # Other settings can make something else of the same bytes.
    settings = f"{policy.read.model_dump_json()} {policy.intake.min_messages}"
    files = []
    for path, named in found.items():
        with suppress(FileNotFoundError):
            now = path.stat()
            state = f"{path} {now.st_size} {now.st_mtime_ns} {now.st_ctime_ns} {settings}"
            files.append(SourceFile(path, named, home.keyed("file", state)))
    return SourceListing(files, findings)
