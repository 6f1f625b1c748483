import json
from datetime import UTC, datetime

import pytest

from memtend.errors import InputError
from memtend.sources.reader import Reader, parse_conversation


def test_native_records_keep_their_ids_and_times(samples, read):
    first, _ = read(samples / "native.jsonl")
    assert (first.id, first.subject, first.project) == ("17", "u7", "kiln")
    message = first.messages[0]
    assert (message.id, message.name) == ("a", "Zoë")
    assert message.timestamp == datetime(2026, 3, 2, 9, 14, tzinfo=UTC)


def test_openai_chat_needs_only_messages(samples, read, script):
    _, bare = read(samples / "native.jsonl")
    assert bare.id is None
    assert [message.id for message in bare.messages] == ["m1", "m2", "m3", "m4"]
    assert bare.messages[3].tool_call_id == "t1"
    assert script(bare) == [
        "system: Be brief.",
        "user: Is kiln 2 free?",
        'assistant: bookings({"kiln": 2})',
        "tool: free",
    ]


def test_a_tool_result_in_a_user_message_is_not_the_users(script):
    parts = [{"type": "tool_result", "content": "42 rows"}, {"type": "text", "text": "Good."}]
    conversation = parse_conversation({"messages": [{"role": "user", "content": parts}]})
    assert script(conversation) == ["tool: 42 rows", "user: Good."]


def test_repeated_message_ids_become_unique_without_changing_earlier_ones():
    messages = [{"role": "user", "content": "x", "id": id} for id in ("m2", None, 7.0, "7", "m2")]
    ids = [message.id for message in parse_conversation({"messages": messages}).messages]
    assert ids == ["m2", "m2-2", "7", "7-2", "m2-3"]


def test_surrogates_and_nuls_do_not_survive(write, read, chat):
    (conversation,) = read(write([chat("a\ud83db\0c", subject="u\0\udc00")]))
    assert (conversation.messages[0].content, conversation.subject) == ("a?bc", "u?")


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({}, "no list of messages"),
        ({"messages": []}, "no messages"),
        ({"messages": ["hi"]}, "message 1"),
        ({"messages": [{"role": "user", "words": "hi"}]}, "--column content="),
        ({"messages": [{"role": "barista", "content": "hi"}]}, "--role barista=user"),
        ({"messages": [{"role": "user", "content": "hi", "timestamp": "soon"}]}, "--date-format"),
    ],
)
def test_a_broken_record_names_its_fault(record, cause):
    with pytest.raises(InputError, match=cause):
        parse_conversation(record)


def test_chatgpt_follows_the_current_branch_and_honours_do_not_remember(samples, script):
    reader = Reader()
    (conversation,) = reader.conversations([samples / "chatgpt.json"])
    assert script(conversation) == [
        "user: My starter is rye.",
        "assistant: web(rye starter care)",
        "tool: Rye ferments fast.",
        "assistant: Feed it twice a day.",
    ]
    assert conversation.times[0] == datetime(2026, 3, 2, 9, 14, 3, 500_000, tzinfo=UTC)
    assert reader.notes == ["Left out conversations marked do-not-remember: 1."]


def test_chatgpt_without_a_current_node_takes_the_newest_branch(samples, write, read):
    export = json.loads((samples / "chatgpt.json").read_bytes())
    del export[0]["current_node"]
    assert read(write(json.dumps(export))) == read(samples / "chatgpt.json")


def test_chatgpt_loop_is_reported(samples, write):
    good = json.loads((samples / "chatgpt.json").read_bytes())[0]
    loop = {"current_node": "a", "mapping": {"a": {"parent": "b"}, "b": {"parent": "a"}}}
    reader = Reader()
    assert len(list(reader.conversations([write([loop, good])]))) == 1
    assert [skipped.reason for skipped in reader.unreadable] == ["its messages form a loop"]


def test_an_export_that_only_opts_out_is_no_error(write, read, chat):
    assert read(write([chat("Keep this out.", is_do_not_remember=True)])) == []


def test_claude_ai_leaves_out_attachments_reasoning_and_empty_chats(samples, script):
    reader = Reader()
    (conversation,) = reader.conversations([samples / "claude_ai.json"])
    assert script(conversation) == ["user: When does my lease end?", "assistant: In June."]
    assert conversation.subject == "acct-1"
    assert reader.notes == ["Left out empty conversations: 1."]


def test_claude_ai_drops_an_edited_message(write, read, script):
    messages = [
        {"uuid": uuid, "parent_message_uuid": parent, "sender": "human", "text": uuid}
        for uuid, parent in [("start", "root"), ("draft", "start"), ("edit", "start")]
    ]
    assert script(*read(write([{"chat_messages": messages}]))) == ["user: start", "user: edit"]


def test_sharegpt_maps_its_speakers(samples, read, script):
    (conversation,) = read(samples / "sharegpt.json")
    assert conversation.id == "3"
    assert script(conversation) == [
        "system: You sell seeds.",
        "user: Any leeks?",
        'assistant: stock({"crop": "leek"})',
        'tool: {"packets": 4}',
        "assistant: Four packets.",
    ]
