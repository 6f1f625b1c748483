import gzip
import io
import json
import shutil
import subprocess
import sys
import zipfile

import pytest
import zstandard

from memtend.errors import InputError
from memtend.sources import limits
from memtend.sources.connectors.files import expand
from memtend.sources.reader import Reader


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def texts(conversations):
    return [conversation.messages[0].content for conversation in conversations]


PACKINGS = {
    "plain": bytes,
    "bom and crlf": lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "gzip": gzip.compress,
    "zstd frames": lambda data: zstandard.compress(data[:99]) + zstandard.compress(data[99:]),
    "gzip in zip in zip": lambda data: zipped({"a": zipped({"b": gzip.compress(data)})}),
}


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("name", ["codex.jsonl", "chatgpt.json", "table.csv"])
def test_packing_and_name_make_no_difference(name, packing, samples, write, read, monkeypatch):
    data = PACKINGS[packing]((samples / name).read_bytes())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
    assert read(write(data, "wrong.txt")) == read("-") == read(samples / name)


def test_an_export_in_two_shards_with_a_broken_entry_is_read_and_the_skip_counted(samples, write):
    good = json.loads((samples / "chatgpt.json").read_bytes())[0]
    export = {
        "conversations-000.json": json.dumps([good, {"title": "No mapping"}, good]),
        "conversations-001.json": json.dumps([good]),
        "user.json": '{"id": "u"}',
        "photo.png": b"\x89PNG\r\n\x1a\n\0\0",
    }
    path = write(zipped(export))
    reader = Reader()
    assert len(list(reader.conversations([path]))) == 3
    assert list(map(str, reader.unreadable)) == [
        f"{path}/conversations-000.json, entry 2 (line 1): it has no mapping of messages"
    ]
    assert reader.passed_over == 2


def test_reading_leaves_the_input_byte_for_byte_unchanged(samples, tmp_path, read):
    def snapshot():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    shutil.copytree(samples, tmp_path / "input")
    before = snapshot()
    assert len(read(tmp_path)) == 10
    assert len(list(Reader().memories([tmp_path]))) == 12
    assert snapshot() == before


def test_broken_lines_are_reported_without_their_text(write, chat):
    lines = ['{"messages": [secret', json.dumps(chat("a")), "", "[1]", "{}", json.dumps(chat("b"))]
    reader = Reader()
    assert texts(reader.conversations([write("\n".join([*lines, '{"secret']))])) == ["a", "b"]
    assert [each.position for each in reader.unreadable] == ["line 1", "line 4", "line 5", "line 7"]
    assert "secret" not in str(reader.unreadable)


def test_a_list_is_read_past_invalid_json_and_up_to_where_it_is_cut(write, chat):
    entries = [json.dumps(chat("a")), '{"messages": ["]}", oops]}', json.dumps(chat("b")), '{"me']
    reader = Reader()
    assert texts(reader.conversations([write("[" + ",\n".join(entries))])) == ["a", "b"]
    assert [each.position for each in reader.unreadable] == ["entry 2 (line 2)", "line 4 onwards"]


def test_a_cut_gzip_gives_what_came_before_the_cut(write, chat):
    data = gzip.compress(write([chat(str(number**5)) for number in range(500)]).read_bytes())
    reader = Reader()
    assert 200 < len(list(reader.conversations([write(data[:-400])]))) < 500
    assert "cut short" in reader.unreadable[0].reason


@pytest.mark.parametrize(
    "layout",
    [
        lambda records: "".join(json.dumps(record) + "\n" for record in records),
        lambda records: json.dumps(records),
        lambda records: json.dumps({"conversations": records}, indent=1),
        lambda records: "\n".join(json.dumps(record, indent=1) for record in records),
    ],
)
def test_a_5_mb_record_is_read_whole_in_any_layout(layout, write, read, chat):
    said = ["before", 'tea "{[ \\' * 600_000, "after"]
    assert texts(read(write(layout(list(map(chat, said)))))) == said


def test_the_first_conversation_comes_before_the_file_is_read(write, chat, monkeypatch):
    stream = io.BytesIO(write([chat("x" * 1000)] * 5000).read_bytes())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream))
    next(Reader().conversations(["-"]))
    assert stream.tell() < 2_000_000


def test_folders_and_globs_expand_without_hidden_folders(write, tmp_path):
    a, b, hidden = (write("", name) for name in ("logs/a.txt", "logs/z/b.txt", "logs/.git/c.txt"))
    assert list(expand([b, tmp_path / "logs", a])) == [a, b]
    assert list(expand([tmp_path / "**/b.*"])) == [b]
    assert list(expand([hidden.parent])) == [hidden]


def test_unrelated_files_in_a_folder_are_counted(write, chat, tmp_path):
    unrelated = [
        "Dear all, the office is shut, sorry.",
        "day,messages,errors\nMonday,4,0\n",
        "id,author,body\n1,ann,First\n2,ann,Second\n",
        '{"messages": {"save": "Save"}}',
        '{"type": "summary", "leafUuid": "a"}',
        '{"name": "café"}'.encode("cp1252"),
        b"",
    ]
    for number, content in enumerate([*unrelated, [chat("a")]]):
        write(content, str(number))
    reader = Reader()
    assert texts(reader.conversations([tmp_path])) == ["a"]
    assert (reader.passed_over, reader.unreadable) == (len(unrelated), [])


def test_a_missing_path_is_reported_before_anything_is_read(samples):
    with pytest.raises(InputError, match="nowhere does not exist"):
        Reader().conversations([samples, "nowhere"])


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "is empty"),
        ("Just a note.", {}, "not in a known format.*--format"),
        (b"PK\x03\x04 cut", {}, "ZIP is damaged"),
        (b"PAR1 cut", {}, "Parquet file is damaged"),
        (b"12345678DUCK cut", {}, "DuckDB cannot open it"),
        ('// March\n[\n {"messages": []}\n]', {}, "other text above its JSON"),
        ("[]", {}, "holds no messages"),
        ([{"messages": []}], {}, "holds no messages"),
        ([{"text": "A memory."}], {}, "memtend import"),
        ([{"messages": []}], {"format": "chatgpt"}, "no mapping"),
        ("", {"format": "yaml"}, "--format yaml.*sharegpt"),
        ("", {"encoding": "hex"}, "--encoding hex"),
        ("", {"columns": {"colour": "x"}}, "no field colour"),
    ],
)
def test_bad_input_gets_one_clear_message(content, options, message, write, read):
    with pytest.raises(InputError, match=message):
        read(write(content), **options)


def test_a_folder_of_nothing_useful_is_an_error_and_an_empty_one_is_not(tmp_path, write, read):
    assert read(tmp_path) == []
    write("Just a note.")
    with pytest.raises(InputError, match="No file in"):
        read(tmp_path)


def test_input_past_a_limit_is_refused(write, read, chat, monkeypatch):
    nested = b"x"
    for _ in range(limits.MAX_ARCHIVE_DEPTH + 1):
        nested = gzip.compress(nested)
    monkeypatch.setattr(limits, "MAX_RECORD_CHARS", limits.MEGABYTE)
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 2 * limits.MEGABYTE)
    blank = b"{}" + b"\n" * 3 * limits.MEGABYTE
    for content, message in [
        ([chat("x" * 2 * limits.MEGABYTE)], "over the limit of 1 MB"),
        ("role,text\nuser," + "x" * 2 * limits.MEGABYTE, "over the limit of 1 MB"),
        ('{"messages": ' + "[" * 200_000 + "\n", "nested too deeply"),
        (zipped({"a": blank}), "unpacks to over 2 MB"),
        (gzip.compress(blank[2:].join([b'{"messages": []}', b""])), "unpacks to over 2 MB"),
        (nested, "packed over 4 deep"),
    ]:
        with pytest.raises(InputError, match=message):
            read(write(content))


def test_importing_the_reader_loads_no_heavy_library():
    code = "import sys, memtend.sources.reader; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"polars", "duckdb", "markdown_it", "prefect"} & set(loaded)
