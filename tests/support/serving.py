"""A real server on loopback, and tokens for it."""

from contextlib import contextmanager

from memtend.server.serving import running_in_background
from memtend.store.database import Store
from memtend.store.tables import tokens


def token_for(home, name, role, *corpora, subject=None):
    with Store(home).write(published=False) as tx:
        return tokens.create(tx, name, role, list(corpora), subject)


@contextmanager
def served(home):
    """Yields its address. Settings that the test has written stay."""
    settings = home.settings.read_text() if home.settings.exists() else ""
    home.settings.write_text(f"server.port = 0\n{settings}")
    with running_in_background(home) as link:
        yield link.partition("/sign-in")[0]
