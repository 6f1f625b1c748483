"""List and open the objects of S3, GCS and Azure, through fsspec."""

import glob
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from memtend.errors import InputError
from memtend.schemas.reading import ReadOptions
from memtend.sources.connectors import urls
from memtend.sources.connectors.urls import BlockReader, SourceError

_DRIVERS = {"s3": "s3fs", "gcs": "gcsfs", "azure": "adlfs"}
# What changes with an object's bytes, by each store's name for it.
_VERSIONS = ("ETag", "etag", "generation", "LastModified", "last_modified", "updated")
_CREDENTIALS = re.compile(r"://[^/]*:.*@|\?.*(sig|signature|token|key)=", re.IGNORECASE)
_BUFFER_BYTES = 2**20


@dataclass(frozen=True)
class StoredObject:
    url: str
    size: int = field(compare=False)
    version: str = field(compare=False)
    filesystem: Any = field(compare=False, repr=False)

    def __str__(self) -> str:
        return self.url

    def open(self) -> io.BufferedReader:
        """A stream that can seek, so that no copy is needed on this machine."""
        with _reaching(self.url):
            file = self.filesystem.open(self.url.partition("://")[2], "rb")
        return io.BufferedReader(_Download(self, file), _BUFFER_BYTES)


class _Download(io.RawIOBase):
    """Tells a fault of the network from a damaged file, since only one is worth another try."""

    def __init__(self, source: StoredObject, file: Any) -> None:
        self._url, self._file = source.url, file

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return int(self._file.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        with _reaching(self._url):
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()


def find_objects(
    url: str, options: ReadOptions, blocks: BlockReader | None
) -> dict[StoredObject, bool]:
    """The objects at a key, under a prefix or matching a glob, and whether each was named."""
    filesystem, path = _connect(url, options, blocks)
    scheme = urls.scheme_of(url)

    def stored(entry: Mapping[str, Any]) -> StoredObject:
        version = next((str(entry[key]) for key in _VERSIONS if entry.get(key)), "")
        return StoredObject(f"{scheme}://{entry['name']}", entry["size"], version, filesystem)

    found = {}
    with _reaching(url):
        is_glob = glob.has_magic(path)
        matches = filesystem.glob(path, detail=True) if is_glob else _at(filesystem, path)
        for name, match in matches.items():
            if match["type"] != "directory":
                found[stored(match)] = not is_glob
            elif not path.endswith("**"):  # That has matched all below it too.
                below = filesystem.find(name, detail=True).values()
                found |= {stored(each): False for each in below if _is_shown(each, name)}
    return {each: named for each, named in found.items() if not each.url.endswith("/")}


def check_objects(url: str, options: ReadOptions) -> None:
    """Raise what would stop a listing, without paying for one."""
    filesystem, path = _connect(url, options, None)
    with _reaching(url):
        if not glob.has_magic(path) and not _at(filesystem, path):
            raise nothing_at(url)


def nothing_at(url: str) -> InputError:
    return SourceError(url, "nothing is there; check the bucket and the path")


def _at(filesystem: Any, path: str) -> dict[str, Any]:
    try:
        return {path: filesystem.info(path)}
    except FileNotFoundError:
        return {}


def _is_shown(entry: Mapping[str, Any], root: str) -> bool:
    folders = entry["name"].removeprefix(root).split("/")[:-1]
    return entry["type"] != "directory" and not any(name.startswith(".") for name in folders)


def _connect(url: str, options: ReadOptions, blocks: BlockReader | None) -> tuple[Any, str]:
    import fsspec

    scheme = str(urls.scheme_of(url))
    if _CREDENTIALS.search(url):
        cause = "it holds credentials; give them in the environment or in a block"
        raise SourceError(f"The {scheme}:// URL", cause)
    given = urls.block_value(url, url, options, blocks) or {}
    if not isinstance(given, dict):
        raise SourceError(url, "its block must hold a JSON object of fsspec's storage options")
    extra = urls.OBJECT_STORES[scheme]
    try:
        fsspec.get_filesystem_class(scheme)
    except ImportError:
        raise urls.missing_driver(url, _DRIVERS[extra], extra) from None
    with _reaching(url):
        # A process that lives long must see what has arrived since it last looked.
        fresh = {"use_listings_cache": False, "skip_instance_cache": True}
        filesystem, path = fsspec.url_to_fs(scheme + url[len(scheme) :], **given | fresh)
    return filesystem, path


@contextmanager
def _reaching(url: str) -> Iterator[None]:
    """Only an error's kind is told, since its message can hold a key or a signed URL."""
    try:
        yield
    except InputError:
        raise
    except PermissionError:
        raise SourceError(url, "access was denied; check the credentials") from None
    except FileNotFoundError:
        raise nothing_at(url) from None
    except Exception as error:  # noqa: BLE001 - each store's library has errors of its own
        cause = f"{type(error).__name__}; check the credentials, the endpoint and the network"
        raise SourceError(url, cause) from None
