"""What the requests to one server share."""

from starlette.requests import Request

from memtend.client import Client
from memtend.home import Home
from memtend.server.access import TokenCache
from memtend.server.rate_limit import RateLimiter


class ServerState:
    def __init__(self, home: Home, owners_secret: str | None = None) -> None:
        self.home = home
        self.settings = home.policy().server
        self.client = Client(home.root)
        self.tokens = TokenCache(home, owners_secret)
        self.rate_limiter = RateLimiter(self.settings.requests_per_minute)


def state_of(request: Request) -> ServerState:
    state: ServerState = request.state.memtend
    return state
