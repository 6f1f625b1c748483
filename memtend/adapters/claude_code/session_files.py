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
        # The corpus's, since the session that failed may have ended.
        self._error = self._folder / f"{home.keyed('hook', corpus)}.error"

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
            return _taken(self._path("used")).split()

    def leave_error(self, message: str) -> None:
        self._error.write_text(message, encoding="utf-8", errors="replace")

    def take_error(self) -> str:
        return _taken(self._error)

    def remove_old(self) -> None:
        for path in self._folder.iterdir():
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    path.unlink()

    def _path(self, purpose: str) -> Path:
        return self._folder / f"{self._name}.{purpose}"


def _taken(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8")
        path.unlink()
    except FileNotFoundError:
        return ""
    return text
