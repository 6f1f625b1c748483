"""Sign-ins, and what came of their forms. They are files, so that every worker process has them."""

import secrets
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path

from filelock import FileLock

from memtend.home import Home, replace_file
from memtend.schemas.base import Frozen, UtcTime

# How the name of a notice is written in an address.
NOTICE_NAME = r"^([0-9a-f]{24})?$"


class Notice(Frozen):
    """What came of an action. Erasure does not reach it, so it never quotes users' text."""

    text: str
    warnings: tuple[str, ...] = ()
    # The run that made the change, and the review that it answered if that can be taken back.
    run_id: str | None = None
    review_id: str | None = None


class SignIn(Frozen):
    # Only the token's digest, so revoking the token ends the sign-in.
    digest: str
    form_key: str
    began_at: UtcTime
    ends_at: UtcTime


@dataclass(frozen=True)
class BrowserSession:
    sign_in: SignIn
    folder: Path

    def once(self, name: str, action: Callable[[], Notice]) -> None:
        """Act and keep the notice under this name, unless there is one already."""
        with FileLock(self.folder / "lock"):
            if not self.notice(name):
                replace_file(self.folder / f"{name}.notice", action().model_dump_json())

    def notice(self, name: str) -> Notice | None:
        try:
            return Notice.model_validate_json((self.folder / f"{name}.notice").read_bytes())
        except FileNotFoundError:
            return None

    def end(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


class Sessions:
    def __init__(self, home: Home) -> None:
        self._home, self._root = home, home.private / "sign-ins"

    def begin(self, digest: str, hours: float) -> tuple[str, BrowserSession]:
        """A new session, and the cookie that finds it."""
        cookie, now = secrets.token_urlsafe(), datetime.now(UTC)
        ends_at = now + timedelta(hours=hours)
        sign_in = SignIn(
            digest=digest, form_key=secrets.token_urlsafe(), began_at=now, ends_at=ends_at
        )
        session = BrowserSession(sign_in, self._folder(cookie))
        with self._home.lock("sign-ins"):
            for folder in self._root.glob("*"):
                if not _live(folder):
                    shutil.rmtree(folder, ignore_errors=True)
            session.folder.mkdir(parents=True)
            replace_file(session.folder / "sign-in", sign_in.model_dump_json())
        return cookie, session

    def find(self, cookie: str) -> BrowserSession | None:
        return _live(self._folder(cookie)) if cookie else None

    def _folder(self, cookie: str) -> Path:
        return self._root / self._home.keyed("sign-in", cookie)


def _live(folder: Path) -> BrowserSession | None:
    try:
        sign_in = SignIn.model_validate_json((folder / "sign-in").read_bytes())
    except FileNotFoundError:
        return None
    return BrowserSession(sign_in, folder) if sign_in.ends_at > datetime.now(UTC) else None
