"""Following a table, in a real PostgreSQL and in SQLite."""

import json
import sys
from urllib.parse import quote

import pytest

from memtend.errors import InputError
from memtend.pipeline.extract.intake import ConversationIntake
from memtend.pipeline.sweep import due_work
from memtend.sources.connectors import cursors
from memtend.sources.reader import Reader
from tests.support.services import PASSWORD

NOON = "2026-05-01 12:00:00"


def exchange(number, chat, said, at=NOON):
    return [(number, chat, "user", said, at, "u1"), (number + 1, chat, "bot", "Fine.", at, None)]


@pytest.fixture(params=["postgres_table", "sqlite_table"])
def table(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def follow(memtend):
    def follow(table, cursor="id", more=""):
        read = f"[read]\ntable = '{table.name}'\ncursor = '{cursor}'\n{more}"
        memtend.configure(f"sources = ['{table.url}']\n{read}")

    return follow


@pytest.mark.parametrize("cursor", ["id", "sent_at"])
def test_equal_late_and_later_rows_are_each_read_once(table, cursor, follow, extraction):
    follow(table, cursor)
    table.add(*exchange(10, "a", "First."))
    extraction()
    assert extraction.hand_on() == [("u1", ["First.", "Fine."])]
    assert extraction().read == 0

    table.add(*exchange(10, "b", "Equal."))
    table.add((5, "a", "user", "Late.", "2026-05-01 11:30:00", "u1"))
    extraction()
    assert extraction.hand_on() == [("u1", ["Late."]), ("u1", ["Equal.", "Fine."])]

    table.execute(f"DELETE FROM {table.name} WHERE id = 10 AND chat_id = 'a'")
    table.add(*exchange(9000, "a", "Tomorrow.", "2026-05-02 09:00:00"))
    extraction()
    assert extraction.hand_on() == [("u1", ["Tomorrow.", "Fine."])]
    assert len(extraction.tracked()) == 2
    assert (extraction().read, extraction.findings) == (0, [])


def test_the_look_back_can_be_widened(table, follow, extraction):
    follow(table, "sent_at", "look_back = 5")
    table.add(*exchange(1, "a", "On time."))
    extraction()
    table.add(*exchange(3, "b", "Late.", "2026-05-01 11:30:00"))
    assert extraction().read == 0
    follow(table, "sent_at", "look_back = 45")
    reading = extraction()
    assert (reading.read, reading.unchanged) == (2, 1)


def test_a_row_with_no_time_or_one_years_ahead_hides_no_other(table, follow, extraction):
    follow(table, "sent_at")
    table.add(*exchange(1, "a", "Now."), *exchange(3, "b", "Ahead.", "2999-01-01 00:00:00"))
    extraction()
    table.add(*exchange(5, "c", "Next.", "2026-05-03 12:00:00"))
    extraction()
    table.add(*exchange(7, "d", "Undated.", None))
    extraction()
    assert [each.id for each in extraction.tracked()] == ["a", "b", "c", "d"]


def test_a_run_that_dies_stores_a_page_with_its_cursor_or_neither(
    table, follow, extraction, monkeypatch
):
    follow(table, more="look_back = 0")
    table.add(*(row for n in range(6) for row in exchange(2 * n, f"c{n}", f"Fact {n}.")))
    monkeypatch.setattr(cursors, "_ROWS_A_PAGE", 3)
    save, saves = ConversationIntake._save, []

    def dying(*arguments):
        save(*arguments)
        saves.append(1)
        if len(saves) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(ConversationIntake, "_save", dying)
    with pytest.raises(KeyboardInterrupt):
        extraction()
    assert len(extraction.tracked()) == 2
    assert extraction().read == 5
    assert sorted(said[0] for _, said in extraction.hand_on()) == [f"Fact {n}." for n in range(6)]


def test_a_view_of_typed_columns_is_read_and_cannot_write(postgres_table, extraction):
    table = postgres_table
    table.add(*exchange(2**40, "a", "Typed."))
    table.execute(
        f"""CREATE SCHEMA "Ops"; CREATE SEQUENCE counter;
            CREATE VIEW "Ops".said AS SELECT md5(chat_id)::uuid AS chat_id, role,
                to_jsonb(body) AS body, sent_at::timestamptz AS "Sent At", user_id
                FROM {table.name};
            CREATE VIEW writing AS SELECT *, nextval('counter') FROM {table.name}"""
    )
    extraction(table.url, table="Ops.said", cursor="sent_at")
    assert extraction.hand_on() == [("u1", ["Typed.", "Fine."])]
    assert extraction(table.url, table="Ops.said", cursor="sent_at").read == 0
    with pytest.raises(InputError, match="read-only transaction"):
        extraction(table.url, table="writing")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"table": "nowhere"}, "check --table"),
        ({"cursor": "nothing"}, "correct --cursor.*sent_at"),
        ({"cursor": "body"}, "neither a number nor a time"),
    ],
)
def test_a_wrong_table_or_cursor_is_named(table, extraction, options, advice):
    table.add(*exchange(1, "a", "Hello."))
    with pytest.raises(InputError, match=advice):
        extraction(table.url, **{"table": table.name} | options)


@pytest.mark.parametrize("password", ["wrong-guess", "wrong@guess", "wrong/guess:x"])
def test_a_refused_password_is_not_repeated(postgres_table, memtend, password):
    url = postgres_table.url.replace("@", f":{password}@")
    refused = memtend("run", url, "--corpus", "c", expect=3).err
    assert "cannot be read" in refused
    assert "guess" not in refused
    assert not memtend.home.exists()


def test_a_source_that_fails_is_a_finding_and_the_rest_are_read(sqlite_table, memtend, extraction):
    sqlite_table.add(*exchange(1, "a", "Hello."))
    memtend.configure(f"sources = ['sqlite:///gone.db', '{sqlite_table.url}']\nread.cursor = 'id'")
    assert extraction().read == 1
    [finding] = extraction.findings
    assert finding.startswith("Entry 1 of `sources` cannot be read")
    assert "gone" not in finding
    assert "credentials" not in finding
    assert finding in due_work(memtend.home, extraction.corpus).notes
    assert not (memtend.home.root / "gone.db").exists()


def test_a_missing_driver_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    with pytest.raises(InputError, match=r"psycopg is missing.*memtend\[postgres\]"):
        Reader().check(["postgres://127.0.0.1:1/app"])


def test_a_password_in_a_url_reaches_neither_prefect_nor_the_home(
    postgres_table, pipeline, model, api, monkeypatch
):
    monkeypatch.delenv("PGPASSWORD")
    postgres_table.add(*exchange(1, "a", "Hello."))
    url = postgres_table.url.replace("@", f":{quote(PASSWORD, safe='')}@")
    done = pipeline(
        "run", url, "--table", postgres_table.name, "--cursor", "id", "--corpus", "c", "--json"
    )
    assert done.json["reading"]["read"] == 1
    assert api.runs(pipeline.home)
    assert "Lantern" not in json.dumps(api.runs(pipeline.home)) + done.out + done.err
    assert pipeline.files_holding("Lantern") == []


def test_a_sqlite_file_is_read_again_when_only_its_log_has_grown(
    sqlite_table, memtend, extraction, tmp_path
):
    memtend.configure(f"sources = ['{tmp_path}/app.db*']")
    sqlite_table.add(*exchange(1, "a", "First."))
    sqlite_table.execute("PRAGMA journal_mode = WAL")
    before = (tmp_path / "app.db").read_bytes()
    assert (extraction().read, extraction().read) == (1, 0)
    sqlite_table.add(*exchange(3, "b", "Second."))
    assert (extraction().read, extraction().read) == (2, 0)
    assert (tmp_path / "app.db").read_bytes() == before


@pytest.mark.parametrize("column", ["message_data", "message"])
def test_a_framework_s_history_table_has_a_message_in_each_cell(sqlite_table, extraction, column):
    sqlite_table.execute(f"CREATE TABLE history (id INTEGER PRIMARY KEY, session_id, {column})")
    items = [
        {"role": "user", "content": "Is it dry?"},
        {"type": "reasoning", "summary": []},
        {"type": "function_call_output", "call_id": "c", "output": "dry"},
        {"type": "ai", "data": {"content": "It is."}},
    ]
    insert = "INSERT INTO history VALUES (NULL, 's', :item)"
    sqlite_table.execute(insert, [{"item": json.dumps(item)} for item in items])
    extraction(sqlite_table.url, table="history", cursor="id")
    assert extraction.hand_on() == [(None, ["Is it dry?", "dry", "It is."])]
