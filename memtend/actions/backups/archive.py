"""The backup's file: a ZIP archive of the home's own paths, with a list of its contents."""

import os
import tempfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from pydantic import ValidationError

from memtend.errors import InputError
from memtend.schemas.backup import Backup

_CONTENTS = "memtend-backup.json"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, ValidationError)


def is_backup(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return _CONTENTS in archive.namelist()
    except (zipfile.BadZipFile, IsADirectoryError):
        return False


def write(target: Path, backup: Backup, files: Mapping[str, Path]) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}.") as folder:
        draft = Path(folder) / target.name
        draft.touch(0o600)
        with draft.open("wb") as file:
            # The store is compressed already, so more effort gains little.
            with zipfile.ZipFile(
                file, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                archive.writestr(_CONTENTS, backup.model_dump_json(indent=2))
                for name, path in files.items():
                    archive.write(path, name)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)


def unpack(source: Path, folder: Path) -> Backup:
    """Each file is checked against its checksum, and none can land outside the folder."""
    try:
        with zipfile.ZipFile(source) as archive:
            backup = Backup.model_validate_json(archive.read(_CONTENTS), extra="ignore")
            archive.extractall(folder, backup.files)
    except _DAMAGE as error:
        raise InputError(
            f"{source} is damaged, or was not made by `memtend backup`. Nothing was restored."
        ) from error
    return backup
