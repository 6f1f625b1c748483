"""What one session's hooks leave for each other. It is ids and a project's name, never text."""

import json
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from memtend.home import Home, replace_file

_KEPT_SECONDS = 30 * 86_400


class SessionFiles:
    def __init__(self, home: Home, corpus: str, session_id: str) -> None:
        self._folder = home.private / "hooks"
        self._folder.mkdir(exist_ok=True)
        self._name = home.keyed("hook", f"{corpus} {session_id}")
        # What a hand-over in the background has to say. The next hook shows it.
        self.errors = self._folder / f"{home.keyed('hook', corpus)}.errors"

    def lock(self, purpose: str, timeout: float = -1) -> FileLock:
        return FileLock(self._path(purpose), timeout)

    def context(self) -> tuple[str | None, list[str]]:
        """The session's project, and the memories that its context holds."""
        try:
            project, given = json.loads(self._path("context").read_bytes())
        except FileNotFoundError:
            return None, []
        return project, given

    def save(self, project: str, given: Iterable[str], used: Iterable[str]) -> None:
        with self.lock("saving"), self._path("used").open("a") as file:
            replace_file(self._path("context"), json.dumps([project, list(given)]))
            file.writelines(f"{memory_id}\n" for memory_id in used)

    def take_used(self) -> list[str]:
        with self.lock("saving"):
            return _emptied(self._path("used")).split()

    def take_errors(self) -> str:
        return _emptied(self.errors).strip()

    def remove_old(self) -> None:
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS and path != self.errors:
                    path.unlink()

    def _path(self, purpose: str) -> Path:
        return self._folder / f"{self._name}.{purpose}"


def _emptied(path: Path) -> str:
    """It stays in place, as a process may have it open to append."""
    try:
        with path.open("r+", encoding="utf-8", errors="replace") as file:
            text = file.read()
            file.truncate(0)
    except FileNotFoundError:
        return ""
    return text
