"""Who is asking, and how far they may reach."""

from dataclasses import dataclass
from http import HTTPStatus

from starlette.exceptions import HTTPException

from memtend.actions.manual_run import local_user
from memtend.errors import NotFoundError
from memtend.home import Home
from memtend.schemas.server import Token, TokenRole
from memtend.store.database import Store
from memtend.store.tables import tokens

# The one answer for what does not exist and for what is out of reach.
NOT_FOUND = "There is no such thing, or it is not open to this token."


@dataclass(frozen=True)
class Caller:
    actor: str
    role: TokenRole
    # None is every corpus, which only the person who started the server has.
    corpora: tuple[str, ...] | None
    subject: str | None = None

    @classmethod
    def of(cls, token: Token) -> "Caller":
        return cls(f"token:{token.name}", token.role, token.corpora, token.subject)

    def reaches(self, corpus: str) -> bool:
        return self.corpora is None or corpus in self.corpora

    def require_role(self, role: TokenRole) -> None:
        if not self.role.includes(role):
            needs = f"This token has the role `{self.role}`. That needs `{role}`."
            raise HTTPException(HTTPStatus.FORBIDDEN, needs)

    def subject_for(self, named: str | None) -> str | None:
        """A token without a subject belongs to a service, which says whom it acts for."""
        require(self.subject is None or named in (None, self.subject))
        return self.subject or named


def require(in_reach: bool) -> None:
    if not in_reach:
        raise NotFoundError(NOT_FOUND)


class Callers:
    """Who has which token."""

    def __init__(self, home: Home, owners_secret: str | None = None) -> None:
        self._home = home
        self._owners_digest = tokens.digest(owners_secret) if owners_secret else None
        # A home of format 1 has no copy, and a restored one may have a stale one.
        with Store(home).read() as tx:
            tokens.publish(tx)

    def find(self, digest: str) -> Caller | None:
        if digest == self._owners_digest:
            return Caller(local_user(), TokenRole.OPERATE, corpora=None)
        token = tokens.published(self._home).get(digest)
        return Caller.of(token) if token else None
