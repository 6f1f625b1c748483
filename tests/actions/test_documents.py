import json
import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtend.actions import document
from memtend.schemas.memory import Kind, Memory, Priority
from tests.support.product import Product

pytestmark = pytest.mark.usefixtures("filled")


def export(memtend, corpus="team"):
    return memtend("memory", "export", "--corpus", corpus).out


def sync(memtend, content, *options, corpus="team", expect=0):
    path = memtend.folder / "memory.md"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return memtend("memory", "sync", path, "--corpus", corpus, "--json", *options, expect=expect)


def without(text, words):
    return re.sub(rf"(?m)^- .*(?:{words}).*\n", "", text)


def under(text, heading, line):
    return text.replace(f"## {heading}\n", f"## {heading}\n\n{line}\n")


def test_the_document_has_sections_and_ids_and_no_proposed_memory(memtend, client):
    client.suggest("Tabs are banned.", corpus="team")
    text = export(memtend)
    orders = memtend.id_of("orders")
    assert f"## Query Patterns\n\n- `id={orders} tech=duckdb` Filter the orders table" in text
    assert "## Collection Patterns" in text
    assert "Tabs" not in text
    assert sync(memtend, text).json["operations"] == {}


def test_edits_moves_additions_and_removals_are_one_persons_run_that_can_be_undone(memtend):
    before, releases, orders = memtend.texts(), memtend.id_of("Tuesdays"), memtend.id_of("orders")
    text = export(memtend).replace("Tuesdays", "Fridays, says quill@example.org")
    text = without(text, "staging|orders")
    text = under(text, "Lessons", f"- `id={orders} priority=strong` Filter by day first.")
    text = under(text, "Rules", "* `project=web%20shop` Mail keys to quill@example.org.")
    done = sync(memtend, text).json

    assert done["operations"] == {"create": 1, "delete": 1, "update": 2}
    rows = {row["id"]: row for row in memtend.sql("FROM memories")}
    assert rows[releases]["text"] == "Releases go out on Fridays, says [EMAIL_1]."
    assert (rows[orders]["kind"], rows[orders]["priority"]) == ("lesson", "strong")
    added = rows[memtend.id_of("Mail keys to [EMAIL_1]")]
    assert (added["kind"], added["project"], added["protected"]) == ("rule", "web shop", True)
    actors = memtend.column(f"SELECT actor FROM audit_log WHERE run_id = '{done['run_id']}'")
    assert [actor[:4] for actor in actors] == ["user"] * 4

    assert sync(memtend, text).json["operations"] == {}
    memtend("undo", done["run_id"])
    assert memtend.texts() == before


def test_entries_are_matched_by_id_when_their_texts_are_alike(memtend):
    memtend.load([{"text": "Is afraid of ferries.", "subject": "u1"}], corpus="people")
    text = export(memtend, "people").replace("u1` Is afraid of", "u1` Loves")
    sync(memtend, under(text, "Facts", "- `subject=u2` Keeps bees."), corpus="people")
    found = memtend.column(
        "SELECT subject || ' ' || text FROM memories WHERE text ~ '.*(ferries|bees).'"
    )
    assert sorted(found) == ["u1 Loves ferries.", "u2 Is afraid of ferries.", "u2 Keeps bees."]


def test_what_changed_since_the_export_is_refused_or_left_and_the_rest_applies(memtend):
    text = export(memtend)
    for words in ("Tuesdays", "staging", "rollback"):
        memtend("memory", "edit", memtend.id_of(words), "--text", f"Changed: {words}.")
    memtend("memory", "add", "Lunch is at noon.", "--corpus", "team")
    text = without(text, "staging").replace("Tuesdays", "Fridays").replace("by day", "by month")
    done = sync(memtend, text, expect=2).json
    assert done["operations"] == {"update": 1}
    assert len(done["findings"]) == 2
    kept = {"Changed: Tuesdays.", "Changed: staging.", "Changed: rollback.", "Lunch is at noon."}
    assert kept | {"Filter the orders table by month first."} <= set(memtend.texts())


def test_an_old_document_does_not_bring_back_what_was_erased(memtend, erase):
    text = export(memtend, "people")
    erase("u1")
    assert sync(memtend, text, corpus="people", expect=2).json["operations"] == {}
    assert memtend.files_holding("walnuts") == []


def test_a_large_removal_is_held_until_it_is_approved(memtend):
    before, emptied = memtend.texts(), without(export(memtend), "id=")
    assert sync(memtend, emptied, expect=2).json["status"] == "held"
    assert memtend.texts() == before
    assert sync(memtend, emptied, "--yes").json["operations"] == {"delete": 5}
    assert memtend.sql("FROM reviews WHERE status = 'open'") == []


def test_a_document_as_editors_save_it_changes_nothing(memtend):
    memtend.load(["Caf\u00e9 steps:\n- grind\n## Facts\n  brew <!-- now"])
    text = export(memtend)
    reflowed = (
        text.replace("the main", "the\n  main").replace("\n- ", "\n1. ").replace("é", "e\u0301")
    )
    idless = re.sub(r"id=\w+ (?=tech)", "", text).replace("## Rules", "### RULES ###")
    windows = ("\ufeff" + text.replace("\n", " \r\n")).encode()
    for saved in (reflowed, idless, windows):
        assert sync(memtend, saved).json["operations"] == {}
    assert sync(memtend, text.encode("utf-16"), "--encoding", "utf-16").json["operations"] == {}


SLIPS = {
    "cut short": lambda text: text[: text.index("sleeps")],
    "exactly one": lambda _: "",
    "not exported from team": lambda text: text.replace("export ", "export 1", 1),
    "--encoding": lambda text: text.encode("utf-16"),
    "not a section": lambda text: text.replace("## Rules", "## Musings"),
    "not an entry": lambda text: under(text, "Rules", "Tabs are banned."),
    "same id": lambda text: re.sub(r"(?m)^- .*\n", r"\g<0>\g<0>", text),
    "never had": lambda text: text.replace("- `id=", "- `id=0", 1),
    "out of place": lambda text: text.replace("script.\n", "script. "),
    "priority 'high'": lambda text: text.replace("=strong", "=high"),
    "in its label": lambda text: text.replace("tech=", "tags="),
    "changes an entry's subject": lambda text: text.replace("tech=", "subject="),
    "may have 500": lambda text: text.replace("Tuesdays", "word " * 200),
}


def test_a_slip_is_named_and_changes_nothing(memtend):
    before, text = memtend.texts(), export(memtend).replace("by day", "by month")
    for cause, slip in SLIPS.items():
        assert cause in sync(memtend, slip(text), expect=3).err
    assert memtend.texts() == before


words = st.text(min_size=1, max_size=12)
awkward = st.lists(st.sampled_from(["`id=1`", "<!--", "-->", "\n", "- ", "## ", "%20"]) | words)


@given(
    text=awkward.map("".join).filter(str.strip),
    subject=st.none() | words,
    project=st.none() | words,
    tech=st.lists(words, max_size=2),
    kind=st.sampled_from(Kind),
    priority=st.sampled_from(Priority),
)
def test_any_memory_is_read_back_as_it_was_written(**fields):
    now = datetime.now(UTC)
    memory = Memory(**fields, corpus="team", created_at=now, renewed_at=now)
    read = document.read(document.write("team", "1-ab", [memory]))
    assert list(read.entries.values()) == [document.DocumentEntry.of(memory)]
    assert read.is_whole


@pytest.mark.parametrize(("corpus", "privacy"), [("team", "shared"), ("people", "personal")])
def test_import_reads_json_lines_back_whole(memtend, client, tmp_path_factory, corpus, privacy):
    cited = {"conversation_key": "ab-cd", "conversation_id": "c1", "message_ids": ["m1"]}
    learnt = {
        "text": "Mail [EMAIL_1]\nfirst.\u2028Then wait.",
        "source": "pipeline",
        "pinned": True,
    }
    times = {"created_at": "2023-05-24T10:00:00.5Z", "expires_at": "2999-01-01T00:00:00Z"}
    memtend.load([{**learnt, **times, "scope": "tech", "citations": [cited]}], corpus=corpus)
    client.suggest("Tabs are banned.", corpus=corpus)
    path = memtend.folder / "memories.jsonl"
    memtend("memory", "export", "--corpus", corpus, "--output", path)

    elsewhere = Product(tmp_path_factory.mktemp("elsewhere"))
    elsewhere("import", path, "--corpus", corpus, "--privacy", privacy)
    again = elsewhere("memory", "export", "--corpus", corpus, "--format", "jsonl").out

    def records(lines):
        # A subject's hash is keyed by its home.
        return [json.loads(line) for line in re.sub(r"\w{24}", "", lines).strip().split("\n")]

    assert len(records(again)) == 7
    assert records(again) == records(path.read_text(encoding="utf-8"))
    assert records(again)[-2]["citations"] == [{**cited, "worded": True}]
