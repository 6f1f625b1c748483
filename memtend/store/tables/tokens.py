"""Bearer tokens. Only a digest of each secret is stored."""

import hashlib
import re
import secrets
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path

from pydantic import TypeAdapter

from memtend.errors import InputError, NotFoundError
from memtend.home import Home, replace_file
from memtend.schemas.memory import new_id
from memtend.schemas.server import Token, TokenRole
from memtend.store.database import Transaction
from memtend.store.tables import corpora

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_TOKENS = TypeAdapter(dict[str, Token])


def new_secret() -> str:
    return f"memtend_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> str:
    # A secret is 256 random bits, so a slow or salted hash would add nothing.
    return hashlib.sha256(secret.encode("utf-8", "replace")).hexdigest()


def create(
    tx: Transaction, name: str, role: TokenRole, names: Collection[str], subject: str | None = None
) -> str:
    """Store a token for the named corpora, and return its secret."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{name!r} cannot name a token. Use up to 64 letters, digits, dots, dashes and "
            "underscores, starting with a letter or digit."
        )
    if subject is not None and not subject.strip():
        raise InputError("The subject is empty. Name one, or leave --subject out.")
    if tx.value("SELECT count(*) FROM store.tokens WHERE name = $name", name=name):
        raise InputError(f"There is already a token {name!r}. Revoke it, or choose another name.")
    secret = new_secret()
    tx.insert(
        "tokens",
        [{"corpus": corpora.get(tx, corpus).name} for corpus in set(names)],
        name=name,
        digest=digest(secret),
        role=role,
        subject=subject,
        subject_hash=tx.home.subject_hash(subject),
        created_at=tx.now,
    )
    _changed(tx)
    return secret


def by_digest(tx: Transaction) -> dict[str, Token]:
    rows = tx.rows(
        """SELECT digest, name, role, list(corpus ORDER BY corpus), subject, created_at
           FROM store.tokens GROUP BY ALL ORDER BY name"""
    )
    return {
        key: Token(name=name, role=role, corpora=names, subject=subject, created_at=created_at)
        for key, name, role, names, subject, created_at in rows
    }


def revoke(tx: Transaction, name: str) -> None:
    if not tx.execute("DELETE FROM store.tokens WHERE name = $name", name=name):
        raise NotFoundError(f"There is no token {name!r}. See `memtend token list`.")
    _changed(tx)


def erase(tx: Transaction, corpus: str, subject_hash: str | None = None) -> int:
    """Take a corpus away from one subject's tokens, or from all, and count them."""
    _changed(tx)
    return tx.execute(
        """DELETE FROM store.tokens
           WHERE corpus = $corpus AND ($hash::VARCHAR IS NULL OR subject_hash = $hash)""",
        corpus=corpus,
        hash=subject_hash,
    )


def publish(tx: Transaction) -> None:
    """Servers read this copy, so that no request waits for the store to be let in."""
    replace_file(
        _copy_in(tx.home), b"%b\n%b" % (new_id().encode(), _TOKENS.dump_json(by_digest(tx)))
    )


def published(home: Home) -> dict[str, Token]:
    """It takes no lock, and parses the copy again only when that has been replaced."""
    with _copy_in(home).open("rb") as file:
        return _parsed(_copy_in(home), file.readline())


def _changed(tx: Transaction) -> None:
    # Before the commit, so that no crash leaves a server trusting a revoked token.
    tx.before_commit.add(publish)


def _copy_in(home: Home) -> Path:
    return home.private / "tokens"


@lru_cache(1)
def _parsed(path: Path, _version: bytes) -> dict[str, Token]:
    return _TOKENS.validate_json(path.read_bytes().partition(b"\n")[2])
