from datetime import UTC, datetime

import pytest

from memtend.errors import InputError
from memtend.schemas.memory import Citation, MemoryRecord
from memtend.sources.reader import Reader


def memories(*paths):
    reader = Reader()
    found = list(reader.memories(paths))
    assert reader.unreadable == []
    return found


def test_an_exported_memory_reads_back_whole(write):
    exported = MemoryRecord(
        text="Zoë signs off releases.",
        kind="rule",
        scope="tech",
        project="Kiln",
        tech=("git",),
        priority="strong",
        subject="U7",
        source="user",
        status="proposed",
        pinned=True,
        created_at=datetime(2026, 3, 2, tzinfo=UTC),
        expires_at=datetime(2027, 3, 2, tzinfo=UTC),
        citations=(Citation(conversation_key="k", message_ids=("m1",), worded=False),),
    )
    assert memories(write(exported.model_dump_json())) == [exported]


def test_a_memory_typed_by_hand_is_understood(write):
    typed = {"text": " a\0b ", "kind": "Rule", "subject": 7, "tech": "go, sql", "scope": None}
    (memory,) = memories(write([typed | {"colour": "red"}]))
    assert memory == MemoryRecord(text="ab", kind="rule", subject="7", tech=("go", "sql"))
    assert memory.source == "import"


def test_a_broken_memory_is_skipped_and_its_field_named(write):
    reader = Reader()
    path = write([{"text": " "}, {"text": "a", "priority": "urgent"}, {"text": "b"}])
    assert [memory.text for memory in reader.memories([path])] == ["b"]
    assert [each.reason.split(":")[0] for each in reader.unreadable] == ["text", "priority"]


def test_mem0_results_keep_their_person_and_time(samples):
    personal, general = memories(samples / "mem0.json")
    assert (personal.text, personal.subject, personal.scope) == ("Cycles to work", "noor", "user")
    assert personal.created_at == datetime(2026, 3, 2, 9, 14, tzinfo=UTC)
    assert (general.subject, general.project) == (None, "canteen")


@pytest.mark.parametrize(("rows", "warned"), [(20, True), (21, False)])
def test_one_default_page_of_mem0_is_warned_of(rows, warned, write):
    reader = Reader()
    bare_list = "[" + ",".join(['{"id": "1", "memory": "x"}'] * rows) + "]"
    assert len(list(reader.memories([write(bare_list)]))) == rows
    assert any("top_k" in note for note in reader.notes) is warned


def test_an_index_gives_only_what_no_topic_file_holds(samples):
    assert [memory.text for memory in memories(samples / "notes/MEMORY.md")] == [
        "[Labels](labels.md) — the label printer needs a restart each Monday",
        "Invoices are in `office/invoices/`.",
    ]


def test_each_rule_of_a_topic_keeps_its_reason_though_the_yaml_is_invalid(samples):
    found = memories(samples / "notes/feedback_releases.md")
    assert [(memory.kind, memory.text) for memory in found] == [
        ("rule", "releases: Never release on market day.\n**Why:** Nobody is in to watch it."),
        ("rule", "releases: Tag each release.\n**Why:** Rollback goes by tag."),
    ]


def test_a_topic_is_one_memory_and_its_type_may_be_nested(samples):
    (memory,) = memories(samples / "notes/user_owner.md")
    assert memory.text == "The owner: Runs the café alone.\nReads mail in the evening."
    assert memory.scope == "user"


def test_plain_notes_split_by_bullet_under_their_headings_but_not_in_code(samples, write):
    found = memories(samples / "notes/plain.md")
    assert [memory.text for memory in found] == [
        "Till > Closing: Count the float twice.\n  - Coins too.",
        "Till > Closing: Lock the drawer.",
        "Till > Closing: Restart it with:\n"
        "```sh\n# not a heading\n- not a bullet\ntill restart\n```",
    ]
    windows = b"\xef\xbb\xbf" + (samples / "notes/plain.md").read_bytes().replace(b"\n", b"\r\n")
    assert memories(write(windows, "notes.txt")) == found


def test_pasted_bullets_with_no_break_spaces_are_bullets(write):
    assert [memory.text for memory in memories(write("-\xa0One\n-\xa0Two", "a.md"))] == [
        "One",
        "Two",
    ]


def test_an_empty_mem0_export_is_an_error(write):
    with pytest.raises(InputError, match="holds no memories"):
        memories(write('{"results": []}'))


def test_conversations_are_not_taken_for_memories(samples):
    with pytest.raises(InputError, match="memtend run"):
        memories(samples / "native.jsonl")
