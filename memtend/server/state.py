"""What the requests to one server share."""

from starlette.exceptions import HTTPException
from starlette.requests import Request

from memtend.client import Client
from memtend.client.local import LocalBackend
from memtend.home import Home
from memtend.server.access import Caller, Callers
from memtend.server.metrics import Metrics
from memtend.server.rate_limit import RateLimiter
from memtend.server.threads import Threads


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
