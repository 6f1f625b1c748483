"""Fixtures for the tests of sources: a table, a bucket, and extraction without a flow."""

import os
import uuid
from contextlib import ExitStack

import pytest
import sqlalchemy

from memtend.actions import manage_corpus
from memtend.pipeline.extract.reading import Selection, read_into
from memtend.schemas.intake import ConversationStatus, TrackedConversation
from memtend.schemas.plan import PIPELINE, Plan
from memtend.schemas.policy import Privacy
from memtend.store.database import Store
from memtend.store.tables import conversations
from tests.support import services


def _started(server):
    with ExitStack() as stack:
        try:
            address = stack.enter_context(server())
        except services.NotInstalledError as missing:
            (pytest.fail if os.environ.get("TEST_REQUIRE_SERVICES") else pytest.skip)(str(missing))
        yield address


@pytest.fixture(scope="session")
def postgres_server():
    yield from _started(services.postgres)


@pytest.fixture(scope="session")
def s3_server():
    yield from _started(services.s3)


class MessageTable:
    def __init__(self, url, password=None):
        self.url, self.name = url, f"messages_{uuid.uuid4().hex[:8]}"
        self.engine = sqlalchemy.create_engine(sqlalchemy.make_url(url).set(password=password))
        self.execute(
            f"""CREATE TABLE {self.name} (id BIGINT, chat_id TEXT, role TEXT, body TEXT,
                                          sent_at TIMESTAMP, user_id TEXT)"""
        )

    def execute(self, statement, *values):
        with self.engine.begin() as connection:
            connection.execute(sqlalchemy.text(statement), *values)

    def add(self, *rows):
        """Each is an id, a chat, a role, a text, a time and a user."""
        insert = f"INSERT INTO {self.name} VALUES (:a, :b, :c, :d, :e, :f)"
        self.execute(insert, [dict(zip("abcdef", row, strict=True)) for row in rows])


@pytest.fixture
def postgres_table(postgres_server, monkeypatch):
    monkeypatch.setenv("PGPASSWORD", services.PASSWORD)
    table = MessageTable(postgres_server, services.PASSWORD)
    yield table
    table.engine.dispose()


@pytest.fixture
def sqlite_table(tmp_path):
    table = MessageTable(f"sqlite:///{tmp_path / 'app.db'}")
    yield table
    table.engine.dispose()


class Bucket:
    def __init__(self, options):
        import s3fs

        self.store, self.options = s3fs.S3FileSystem(**options), options
        self.url = f"s3://logs/{uuid.uuid4().hex[:8]}"

    def put(self, key, content):
        self.store.pipe(
            f"{self.url}/{key}", content.encode() if isinstance(content, str) else content
        )


@pytest.fixture
def bucket(s3_server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", s3_server["endpoint_url"])
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", s3_server["key"])
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", s3_server["secret"])
    return Bucket(s3_server)


class Extraction:
    """The first stage alone, in the personal corpus `people`."""

    def __init__(self, product):
        self.home = product.home
        self.store = Store.create(self.home)
        self.corpus, _ = manage_corpus.ensure(self.store, "people", Privacy.PERSONAL)
        self.findings = []

    def __call__(self, *paths, redo=None, **options):
        policy = self.home.policy("people")
        selection = Selection(list(map(str, paths)), policy.read.but(**options), redo=redo)
        reading, self.findings = read_into(self.store, self.corpus, policy, selection, None)
        return reading

    def tracked(self):
        with self.store.read() as tx:
            return tx.models(TrackedConversation, "FROM store.conversations ORDER BY arrival")

    def hand_on(self):
        """What curation would be given now, as subject and texts. It then counts as curated."""
        due = [each for each in self.tracked() if each.status is ConversationStatus.WAITING]
        done = [c.but(watermark=len(c.chain), status=ConversationStatus.CURATED) for c in due]
        with self.store.write() as tx:
            self.last = [each.conversation for each in conversations.transcripts(tx, due)]
            plan = Plan(run_id="run", corpus="people", actor=PIPELINE, progress=tuple(done))
            conversations.advance(tx, plan)
        return [(each.subject, [m.content for m in each.messages]) for each in self.last]


@pytest.fixture
def extraction(memtend):
    return Extraction(memtend)
