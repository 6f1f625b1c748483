"""What the sweep pays to find that a table has nothing new."""

import os
import time
from collections import deque
from collections.abc import Iterator
from statistics import median

import sqlalchemy

from benchmarks.bench import Bench, MissingInputError
from benchmarks.figures import Figure
from memtend.actions import manage_corpus
from memtend.home import Home
from memtend.pipeline.extract.listing import Stamper
from memtend.pipeline.sweep import due_work
from memtend.schemas.corpus import Corpus
from memtend.sources.databases import followed_table
from memtend.store.database import Store
from memtend.store.tables import positions
from tests.support import services

_ROUNDS = 31
# A message a second, ten to a conversation.
_TABLE = """
    CREATE TABLE rows_{size} AS
    SELECT n AS id, n / 10 AS chat_id, 'user' AS role, md5(n::text) AS body,
           now() - ({size} - n) * interval '1 second' AS sent_at
    FROM generate_series(1, {size}) AS n;
    CREATE INDEX ON rows_{size} (id); CREATE INDEX ON rows_{size} (sent_at); ANALYZE rows_{size}"""


def poll(bench: Bench) -> Iterator[Figure]:
    """A poll that finds nothing new in PostgreSQL, with a thousand rows and with a million."""
    try:
        url = bench.cleanup.enter_context(services.postgres())
    except services.NotInstalledError as missing:
        raise MissingInputError(str(missing)) from None
    os.environ["PGPASSWORD"] = services.PASSWORD
    sizes = 1000, 1000 + bench.scaled(999_000)
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        for size in sizes:
            connection.exec_driver_sql(_TABLE.format(size=size))

    for cursor in ("id", "sent_at"):
        corpora = [_caught_up(bench, url, f"rows_{size}", cursor) for size in sizes]
        # In turns, so that both meet the same load.
        rounds = [[_seconds(*each) for each in corpora] for _ in range(_ROUNDS)]
        small, large = map(median, zip(*rounds, strict=True))
        yield Figure(f"cursor {cursor}: {sizes[0]:,} rows", small * 1000, "ms")
        yield Figure(f"cursor {cursor}: {sizes[1]:,} rows", large * 1000, "ms")
        yield Figure(f"cursor {cursor}: ratio", large / small, "x", at_most=1.5)


def _caught_up(bench: Bench, url: str, name: str, cursor: str) -> tuple[Home, Corpus]:
    """A corpus with its cursor at the table's end, where a run over every row would leave it."""
    home = Home(bench.folder())
    settings = f"sources = ['{url}']\nread = {{ table = '{name}', cursor = '{cursor}' }}"
    home.settings.write_text(settings, encoding="utf-8")
    store, policy = Store.create(home), home.policy()
    corpus, _ = manage_corpus.ensure(store, "polled", None)
    with followed_table(url, policy.read, None) as table, store.write() as tx:
        [(_, end)] = deque(table.pages(None), maxlen=1)
        positions.move_cursor(tx, corpus.name, Stamper(home, policy).table(table.database), end)
        assert not table.has_news(end)
    return home, corpus


def _seconds(home: Home, corpus: Corpus) -> float:
    started = time.perf_counter()
    notes = due_work(home, corpus).notes
    assert not any("cannot be read" in note for note in notes), notes
    return time.perf_counter() - started
