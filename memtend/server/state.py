"""What the requests to one server share."""

import secrets
import threading
import time
from dataclasses import dataclass, field

from starlette.exceptions import HTTPException
from starlette.requests import Request

from memtend.client import Client
from memtend.client.local import LocalBackend
from memtend.home import Home
from memtend.server.access import Caller, Callers
from memtend.server.metrics import Metrics
from memtend.server.rate_limit import RateLimiter
from memtend.server.threads import Threads


@dataclass(frozen=True)
class Notice:
    """What came of an action. The next page shows it, once."""

    text: str
    findings: tuple[str, ...] = ()
    # The address of the run that made the change.
    link: str | None = None


@dataclass
class BrowserSession:
    """A browser that has signed in. It holds a digest, so revoking the token ends it."""

    digest: str
    ends_at: float
    form_key: str = field(default_factory=secrets.token_urlsafe)
    notice: Notice | None = None


class BrowserSessions:
    def __init__(self, hours: float) -> None:
        self._seconds = hours * 3600
        self._by_cookie: dict[str, BrowserSession] = {}
        self._lock = threading.Lock()

    def begin(self, digest: str) -> str:
        cookie, now = secrets.token_urlsafe(), time.time()
        with self._lock:
            self._by_cookie = {key: v for key, v in self._by_cookie.items() if v.ends_at > now}
            self._by_cookie[cookie] = BrowserSession(digest, now + self._seconds)
        return cookie

    def find(self, cookie: str) -> BrowserSession | None:
        session = self._by_cookie.get(cookie)
        return session if session and session.ends_at > time.time() else None


class ServerState:
    def __init__(self, home: Home, owners_secret: str | None = None) -> None:
        self.home = home
        self.settings = home.policy().server
        self.backend = LocalBackend(home)
        self.client = _ClientOf(self.backend)
        self.threads = Threads(self.settings.waiting_writes)
        self.metrics = Metrics(home)
        self.tokens = Callers(home, owners_secret)
        self.rate_limiter = RateLimiter(self.settings.requests_per_minute)
        self._subjects_rate = RateLimiter(
            self.settings.subject_requests_per_minute,
            who="A subject",
            setting="subject_requests_per_minute",
        )
        self.sessions = BrowserSessions(self.settings.sign_in_hours)

    def subject_for(self, caller: Caller, named: str | None) -> str | None:
        """Whom a request is for. One busy user must not use up the requests of a whole service."""
        subject = caller.subject_for(named)
        if subject and not caller.subject:
            try:
                self._subjects_rate.spend((caller.actor, subject))
            except HTTPException:
                self.rate_limiter.spend(caller.actor, -1)
                raise
        return subject


class _ClientOf(Client):
    def __init__(self, backend: LocalBackend) -> None:
        self._backend = backend


def state_of(request: Request) -> ServerState:
    state: ServerState = request.state.memtend
    return state
