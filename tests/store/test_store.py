import json
from datetime import UTC, datetime

import duckdb
import pytest

from memtend.actions import erase
from memtend.publish import analysts
from memtend.store import migrate
from memtend.store.connection import looked_up
from memtend.store.database import Store
from memtend.store.tables import audit

DOCUMENTED = {
    "memories": "id corpus subject text kind scope project tech priority source protected status "
    "tokens evidence created_at expires_at last_recalled_at",
    "memory_sources": "memory_id corpus conversation_id message_id",
    "conversations": "corpus id status reason last_message_at",
    "runs": "id corpus flow status started_at",
    "verdicts": "run_id memory_id action reason outcome",
    "audit_log": "seq recorded_at run_id corpus actor operation memory_id before after reason",
    "reviews": "id corpus kind status memory_ids",
    "model_calls": "run_id corpus stage model prompt_tokens completion_tokens cost_usd outcome",
}
FACTS = ["Releases ship on Tuesdays.", "The queue holds two days.", "Backups are tested monthly."]


@pytest.fixture
def filled(memtend):
    memtend.load(FACTS)
    return memtend


def test_plain_duckdb_sees_commented_views_and_nothing_of_the_store(filled):
    with duckdb.connect(filled.home.analysts_copy, read_only=True) as analyst:
        views = "SELECT view_name, comment FROM duckdb_views() WHERE NOT internal"
        comments = dict(analyst.execute(views).fetchall())
        for view, columns in DOCUMENTED.items():
            assert set(columns.split()) <= set(analyst.table(view).columns)
        tables = analyst.execute("SELECT table_name FROM duckdb_tables()").fetchall()
    assert all(comments.values())
    assert {name for (name,) in tables} == comments.keys()


def test_a_setting_leaves_a_corpus_out_of_the_analysts_copy(filled):
    filled.configure("[corpora.hidden]\nanalysts_copy = false")
    filled.load(["Only agents may read this."], corpus="hidden")
    assert set(filled.column("SELECT corpus FROM audit_log UNION SELECT corpus FROM runs")) == {
        "team"
    }
    assert "Only agents" in filled("recall", "agents", "--corpus", "hidden").out


@pytest.mark.parametrize(
    "query",
    ["DELETE FROM published.memories", "COPY memories TO 'out.csv'", "FROM 'memtend.toml'", ""],
)
def test_sql_only_reads_the_views(filled, query):
    filled("sql", query, expect=3)
    assert len(filled.texts()) == 3


def test_csv_keeps_a_formula_as_text(memtend):
    memtend.load(["=SUM(A1:A9) gives the total."])
    printed = memtend("sql", "SELECT text, -1 AS n FROM memories", "--csv").out
    assert printed.splitlines() == ["text,n", "'=SUM(A1:A9) gives the total.,-1"]


def test_memories_can_be_seen_as_of_an_earlier_moment(filled):
    moment = datetime.now(UTC).replace(tzinfo=None)
    filled("memory", "delete", filled.id_of("Releases"))
    filled("memory", "edit", filled.id_of("queue"), "--text", "The queue holds a week.")
    filled("memory", "add", "Alerts page the on-call engineer.", "--corpus", "team")
    assert sorted(filled.column(f"SELECT text FROM memories_as_of('{moment}')")) == sorted(FACTS)
    assert filled.column("SELECT text FROM memories_as_of('2020-01-01')") == []


@pytest.mark.parametrize(
    ("tampering", "finding"),
    [
        ("UPDATE store.audit SET actor = 'someone' WHERE seq = 2", "entry 2 was altered"),
        ("UPDATE store.audit SET reason = 'Invented.' WHERE seq = 2", "entry 2 was altered"),
        ("UPDATE store.audit SET after = replace(after, 'two', 'ten')", "entry 2 was altered"),
        ("DELETE FROM store.audit WHERE seq = 2", "entry 2 is missing"),
        ("DELETE FROM store.audit WHERE seq = 3", "entries are missing from the end"),
        (f"UPDATE store.audit SET {audit.DROP_PAYLOAD}", None),
    ],
)
def test_the_audit_chain_shows_tampering_but_survives_removed_payloads(filled, tampering, finding):
    with Store(filled.home).read() as tx:
        tx.execute(tampering)
        assert audit.first_break(tx) == finding


def test_a_store_newer_than_the_code_is_refused_by_name(filled):
    with Store(filled.home).write() as tx:
        tx.execute("INSERT INTO store.migrations VALUES (99, 'from the future')")
    assert "memtend.duckdb has format" in filled("status", expect=1).err


def test_a_migration_that_fails_leaves_the_store_as_it_was(filled, tmp_path, monkeypatch):
    broken = tmp_path / "999"
    broken.mkdir()
    (broken / "first.sql").write_text("DELETE FROM store.memories")
    (broken / "second.sql").write_text("SELECT * FROM nowhere")
    with monkeypatch.context() as patch:
        patch.setattr(migrate, "MIGRATIONS", [*migrate.MIGRATIONS, broken])
        with pytest.raises(duckdb.CatalogException):
            filled("status")
    assert filled("status", "--json").json["corpora"][0]["memories"] == 3


def test_a_write_that_was_never_published_is_by_the_next_command(memtend):
    memtend.load([{"text": text, "subject": "ann"} for text in FACTS], "--privacy", "personal")
    erase.request(memtend.home, "subject", "ann", None, "user:test")
    assert json.loads(memtend("sql", "FROM memories", "--json").out) == []


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[forgetting]\ncapacty = 5", "forgetting.capacty: unknown key"),
        ("[corpora.other.intake]\nbatch_size = 900", "[corpora.other]: intake.batch_size"),
        ("[redaction.patterns]\nticket = '('", "not a regular expression"),
        ("capacity = ", "is not TOML"),
    ],
)
def test_bad_settings_are_named(memtend, settings, message):
    memtend.configure(settings)
    assert message in memtend.load(FACTS, expect=3).err
    assert not memtend.home.exists()


def test_a_corpus_s_table_overrides_the_environment_which_overrides_the_rest(memtend, monkeypatch):
    memtend.configure("[model]\nname = 'filed'\n[corpora.own.model]\nname = 'pinned'")
    monkeypatch.setenv("MEMTEND_MODEL", "ambient")
    assert [memtend.home.policy(c).model.name for c in ("team", "own")] == ["ambient", "pinned"]


def test_status_points_out_settings_for_a_corpus_that_does_not_exist(filled):
    filled.configure("[corpora.tema]\nanalysts_copy = false")
    assert "[corpora.tema]" in filled("status").err


def test_a_wide_result_is_not_folded_in_a_pipe(filled):
    assert len(filled("sql", "FROM memories").out.splitlines()) == 2 + len(FACTS)


def test_a_lookup_uses_its_index_beside_another_filter(memtend):
    memtend.load(FACTS)
    query = f"EXPLAIN ANALYZE FROM {looked_up('memories', 'id')} WHERE arrival > 1"
    with Store(memtend.home).read() as tx:
        [(_, plan)] = tx.rows(query, ids=[memtend.id_of("Backups")])
    assert "Index Scan" in plan


def test_the_analysts_copy_takes_more_memory_if_it_must(memtend, monkeypatch):
    monkeypatch.setattr(analysts, "_MEMORY", "2MB")
    memtend.load(FACTS)
    assert memtend.texts() == sorted(FACTS)
