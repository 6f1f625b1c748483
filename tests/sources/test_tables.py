import csv
import io
import json
from datetime import UTC, datetime

import duckdb
import polars
import pytest

from memtend.errors import InputError
from memtend.schemas.reading import ReadOptions
from memtend.sources.reader import Reader, conversations_from_frame


@pytest.fixture
def table(samples):
    return (samples / "table.csv").read_text("utf-8")


@pytest.fixture
def frame(samples):
    return polars.read_csv(samples / "table.csv", try_parse_dates=True)


@pytest.fixture
def clean(samples, read):
    return read(samples / "table.csv")


def with_delimiter(table, delimiter):
    saved = io.StringIO()
    csv.writer(saved, delimiter=delimiter).writerows(csv.reader(io.StringIO(table)))
    return saved.getvalue()


def dated(*times):
    return "chat,role,text,time\n" + "".join(f'1,user,hi,"{time}"\n' for time in times)


def test_rows_are_grouped_and_put_in_order(clean, script):
    assert [(each.id, each.subject) for each in clean] == [("1", "41"), ("2", "42")]
    assert script(clean[0]) == [
        'user: Two things:\nthe café order is late, and "urgent".',
        "assistant: It ships today.",
        "user: Thanks",
    ]


SAVED = {
    "bom": lambda table: "\ufeff" + table,
    "crlf": lambda table: table.replace("\n", "\r\n"),
    "semicolons": lambda table: with_delimiter(table, ";"),
    "tabs": lambda table: with_delimiter(table, "\t"),
    "title": lambda table: "Messages\nExported for Ops, March, all queues\n\n" + table,
    "empty rows": lambda table: table.replace("41\n", "41\n,,,,\n\n"),
    "joined files": lambda table: table.replace("42\n", "42\n" + table.split("\n")[0] + "\n", 1),
    "other names": lambda table: table.replace("conversation_id,role,text", "Thread ID,FROM,Body"),
    "other roles": lambda table: table.replace(",user,", ",Customer,").replace("assistant", "BOT"),
    "float ids": lambda table: table.replace(",41\n", ",41.0\n").replace("\n1,", "\n1.0,"),
    "day first": lambda table: table.replace("2026-03-02", "2/3/2026").replace(
        "2026-03-25", "25/3/2026"
    ),
    "day and time apart": lambda table: (
        table.replace("created_at", "Date,Time").replace("-02 ", "-02,").replace("-25 ", "-25,")
    ),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_table_as_people_save_it_reads_as_the_clean_one(how, table, clean, write, read):
    assert SAVED[how](table) != table
    assert read(write(SAVED[how](table))) == clean


@pytest.mark.parametrize(
    "time",
    [
        "2026-03-02T10:14:00+01:00",
        "2 March 2026 9:14 AM",
        "Mon, 02 Mar 2026 04:14:00 EST",
        "Mar 2 2026 11:14 GMT+2",
        "02.03.2026 09:14",
        "2026/03/02 09:14",
        "20260302091400",
        "1772442840",
        "1772442840000",
        "1772442840000000000",
        "46083.384722222",
    ],
)
def test_one_moment_in_many_spellings(time, write, read):
    assert read(write(dated(time)))[0].times == [datetime(2026, 3, 2, 9, 14, tzinfo=UTC)]


def test_an_ambiguous_date_asks_and_the_option_settles_it(write, read):
    path = write(dated("03/04/2026 10:00"))
    with pytest.raises(InputError, match=r"line 2: in the date 03/04/2026.*--date-format"):
        read(path)
    assert read(path, date_format="%d/%m/%Y")[0].times[0].month == 4
    assert read(path, date_format="%m/%d/%Y %H:%M")[0].times[0].month == 3


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_asks_and_the_option_settles_it(encoding, table, clean, write, read):
    path = write(table.encode(encoding))
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert read(path, encoding=encoding) == clean


def test_a_missing_column_names_the_option(table, clean, write, read):
    path = write(table.replace("text", "said"))
    with pytest.raises(InputError, match=r"no column for the message text.*--column content=said"):
        read(path)
    assert read(path, columns={"content": "SAID"}) == clean
    with pytest.raises(InputError, match="no column person"):
        read(path, columns={"content": "said", "subject": "person"})


def test_conversations_are_not_run_together_for_want_of_a_column(table, write, read):
    with pytest.raises(InputError, match="--column conversation=ref"):
        read(write(table.replace("conversation_id", "ref")))
    assert len(read(write("role,text\nuser,Hi\nbot,Hello\n"))[0].messages) == 2


def test_a_spare_column_that_parts_no_dialogues_is_no_conversation_id(write, read):
    rows = "role,text,stars,app\nuser,a,,web\nbot,b,4,web\nuser,c,,web\nbot,d,5,web\n"
    assert [len(each.messages) for each in read(write(rows))] == [4]


def test_an_unknown_speaker_stops_the_table_until_it_is_mapped(table, clean, write, read):
    path = write(table.replace("assistant", "Rep"))
    with pytest.raises(InputError, match="--role 'Rep=user'"):
        read(path)
    assert read(path, roles={"rep": "assistant"}) == clean


def test_no_subject_column_is_warned_of(write):
    reader = Reader()
    list(reader.conversations([write(dated(""))]))
    assert "erasure by person will not work" in reader.notes[0]


def test_broken_rows_are_reported_by_line_without_their_text(table, clean, write):
    broken = '3,user,secret, unquoted,2026-03-02,9\n,user,secret,,9\n3,user,"secret\nunclosed'
    reader = Reader()
    assert list(reader.conversations([write(table + broken)])) == clean
    positions = [skipped.position for skipped in reader.unreadable]
    assert positions == ["line 8", "lines 10 to 11", "line 9"]
    assert "secret" not in str(reader.unreadable)


def test_quotes_in_unquoted_tsv_are_text(write, read, script):
    (conversation,) = read(write('chat\trole\ttext\n1\tuser\t"No" means no\n'))
    assert script(conversation) == ['user: "No" means no']


def test_two_people_under_one_id_are_kept_apart(write, read):
    rows = "chat,role,text,user_id\n1,user,a,ann\n1,bot,b,\n1,user,c,bo\n1,agent,d,staff\n"
    found = [(each.subject, [m.content for m in each.messages]) for each in read(write(rows))]
    assert found == [("ann", ["a", "b"]), ("bo", ["c", "d"])]


@pytest.mark.parametrize(
    "rows",
    [
        "turn\n1,user,c,10\n1,user,a,1\n1,user,b,2",
        "message_id\n1,user,c,x10\n1,user,a,x1\n1,user,b,x2",
        "time\n1,user,c,2026-03-03\n1,user,b,2026-03-02\n1,user,a,2026-03-02",
    ],
)
def test_order_comes_from_turns_numbered_ids_or_times(rows, write, read):
    (conversation,) = read(write("chat,role,text," + rows))
    assert [message.content for message in conversation.messages] == ["a", "b", "c"]


def test_parquet_json_rows_and_frames_read_as_csv_does(frame, clean, tmp_path, read):
    frame.write_parquet(tmp_path / "a[1]")
    frame.write_ndjson(tmp_path / "b")
    assert read(tmp_path / "a[1]") == read(tmp_path / "b") == clean
    assert list(conversations_from_frame(frame, ReadOptions())) == [c.whole() for c in clean]


def test_a_row_for_each_conversation(clean, tmp_path, read):
    clean = [each.whole() for each in clean]
    rows = [
        {"chat_id": each.id, "user_id": each.subject, "messages": each.model_dump()["messages"]}
        for each in clean
    ]
    assert list(conversations_from_frame(polars.DataFrame(rows), ReadOptions())) == clean
    as_text = [row | {"messages": json.dumps(row["messages"], default=str)} for row in rows]
    polars.DataFrame(as_text).write_csv(tmp_path / "chats")
    assert read(tmp_path / "chats") == clean


def test_a_broken_row_in_a_frame_is_an_error():
    frame = polars.DataFrame({"chat": [1, None], "role": "user", "text": "Hi"})
    with pytest.raises(InputError, match="row 2: it has no conversation id"):
        conversations_from_frame(frame, ReadOptions())


def test_a_duckdb_table_is_found_or_named_and_left_unchanged(samples, clean, tmp_path, read):
    path = tmp_path / "team's.duckdb"
    with duckdb.connect(path) as connection:
        connection.read_csv(str(samples / "table.csv")).create("chats")
        connection.execute("CREATE TABLE prices (amount INT)")
    assert read(path) == clean
    with duckdb.connect(path) as connection:
        connection.execute(
            'CREATE SCHEMA ops; CREATE VIEW ops."a ""b" AS FROM chats WHERE user_id = 42'
        )
    before = path.read_bytes()
    with pytest.raises(InputError, match=r"several tables.*--table"):
        read(path)
    assert read(path, table='ops.a "b') == clean[1:]
    assert path.read_bytes() == before
