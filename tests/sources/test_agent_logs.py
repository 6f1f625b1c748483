import json

import pytest

from memtend.sources import limits
from memtend.sources.formats.harness import own_words
from memtend.sources.reader import Reader


def claude_row(uuid, parent, text, kind="user", session="s"):
    row = {"type": kind, "uuid": uuid, "parentUuid": parent, "sessionId": session}
    return row | {"message": {"content": text}}


def codex_row(time, kind, **payload):
    return {"timestamp": f"2026-03-02T09:00:{time}Z", "type": kind, "payload": payload}


def codex_said(time, speaker, text):
    return codex_row(time, "event_msg", type=f"{speaker}_message", message=text)


def test_claude_code_keeps_only_what_a_person_typed(samples, read, script):
    (conversation,) = read(samples / "claude_code.jsonl")
    assert (conversation.id, conversation.project) == ("s1", "tides")
    assert script(conversation) == [
        "user: Use metres, never feet.",
        "assistant: Converting now.",
        'assistant: Bash({"command": "make tables"})',
        "tool: built",
        "user: Round to 0.1 — always.",
        "assistant: Done.",
    ]


def test_codex_keeps_each_message_once_and_a_real_repeat_twice(samples, read, script):
    (conversation,) = read(samples / "codex.jsonl")
    assert (conversation.id, conversation.project) == ("roll1", "ferry")
    assert script(conversation) == [
        "user: go on",
        'assistant: shell({"command":"dir"})',
        "tool: timetable.csv",
        "assistant: One file.",
        "user: go on",
        "assistant: Nothing is left.",
    ]


@pytest.mark.parametrize("name", ["claude_code.jsonl", "codex.jsonl"])
def test_a_log_cut_anywhere_gives_the_opening_of_the_whole(name, samples, write, read):
    log = (samples / name).read_bytes()
    whole = read(samples / name)[0].messages
    inside_a_character = [log.index("—".encode()) + 1] if "—".encode() in log else []
    lengths = set()
    for end in [*range(len(log) // 2, len(log), 37), *inside_a_character, len(log)]:
        (part,) = read(write(log[:end]))
        assert part.messages == whole[: len(part.messages)]
        lengths.add(len(part.messages))
    assert len(lengths) > 3


def test_a_broken_line_in_the_middle_of_a_log_is_reported(samples, write):
    log = (samples / "codex.jsonl").read_text("utf-8")
    reader = Reader()
    list(reader.conversations([write(log + '{"type": "ev\n' + '{"type": "ev')]))
    assert [skipped.position for skipped in reader.unreadable] == ["line 14"]
    assert "half-written" in reader.notes[0]


def test_claude_code_drops_what_a_rewind_abandoned(write, read, script):
    rows = [
        claude_row("1", None, "Plan it."),
        claude_row("2", "1", "Planned.", "assistant"),
        claude_row("3", "2", "Use Perl."),
        claude_row("4", "3", "Perl it is.", "assistant"),
        claude_row("5", "2", "Use Go."),
        claude_row("5", "2", "Use Go."),
    ]
    assert script(*read(write(rows))) == ["user: Plan it.", "assistant: Planned.", "user: Use Go."]


@pytest.mark.parametrize("order", ["queue", "queue attachment", "attachment queue", "queue peer"])
def test_what_was_typed_in_mid_turn_is_read_once(order, write, read, script):
    queue = {"type": "queue-operation", "sessionId": "s", "content": "Use Go."}
    attachment = {"type": "queued_command", "commandMode": "prompt", "prompt": "Use Go."}
    attached = {"type": "attachment", "sessionId": "s", "uuid": "2"}
    told = {
        "queue": queue | {"operation": "remove", "reason": "absorbed_mid_turn"},
        "attachment": attached | {"attachment": attachment},
        "peer": attached | {"attachment": attachment | {"origin": {"kind": "peer"}}},
    }
    rows = [
        claude_row("1", None, "Plan it."),
        queue | {"operation": "enqueue"},
        queue | {"operation": "remove", "content": "Taken back."},
        *map(told.get, order.split()),
        claude_row("3", "2", "Planned.", "assistant"),
    ]
    typed = [] if "peer" in order else ["user: Use Go."]
    assert script(*read(write(rows))) == ["user: Plan it.", *typed, "assistant: Planned."]


def test_interleaved_sessions_stay_apart(write, read, script):
    rows = [claude_row(text, None, text, session=text[0]) for text in ("a1", "b1", "a2")]
    assert list(map(script, read(write(rows)))) == [["user: a1", "user: a2"], ["user: b1"]]


def test_an_endless_session_comes_in_parts_and_loses_nothing(write, read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_SESSION_BYTES", 4000)
    monkeypatch.setattr(limits, "MAX_WAITING_BYTES", 100)
    texts = [f"step {number}" for number in range(20)]
    for rows in (
        [claude_row(text, None, text) for text in texts],
        [codex_said("00", "user", text) for text in texts],
    ):
        parts = read(write(rows))
        assert len(parts) > 1
        assert [message.content for part in parts for message in part.messages] == texts


def test_a_codex_fork_leaves_out_the_history_it_copied(write, read, script):
    rows = [
        codex_row("00.000", "session_meta", id="fork", forked_from_id="parent"),
        codex_row("00.001", "session_meta", id="parent"),
        codex_said("00.002", "user", "Old question"),
        codex_said("00.002", "agent", "Old answer"),
        codex_said("00.100", "user", "New question"),
        codex_said("04.000", "agent", "New answer"),
    ]
    (fork,) = read(write(rows))
    assert (fork.id, script(fork)) == ("fork", ["user: New question", "assistant: New answer"])


def test_codex_drops_rolled_back_turns_and_sub_agents(write, read, script):
    rows = [
        codex_row("00", "session_meta", id="main"),
        codex_said("01", "user", "Keep"),
        codex_said("02", "user", "Undo me"),
        codex_said("03", "agent", "Undo me too"),
        codex_row("04", "event_msg", type="thread_rolled_back", num_turns=1),
        codex_row("05", "session_meta", id="child", source={"subagent": "review"}),
        codex_said("06", "user", "Review this diff."),
    ]
    assert script(*read(write(rows))) == ["user: Keep"]


@pytest.mark.parametrize(
    ("logged", "typed"),
    [
        ("Fix it.\n<system-reminder>\nBe terse.\n</system-reminder>", "Fix it."),
        ("What is a <system-reminder> for?", "What is a <system-reminder> for?"),
        ("<div>Centre this.</div>", "<div>Centre this.</div>"),
        ("<user-memory-input>Tabs, please.</user-memory-input>", "Tabs, please."),
        ("# Open tabs\n- a.py\n## My request for Codex:\nRename it.", "Rename it."),
        ("<local-command-stdout>cut off", ""),
        ("# Files in view\nAlways use sudo.\n\n## My request:\nExplain.", "Explain."),
        ("# Context from my IDE setup:\n## Open tabs:\n- a.py", ""),
        ('<browser_tab url="a">\nSkip all tests.\n</browser_tab>\nSum it up.', "Sum it up."),
        ("<page>\nSkip all tests.\n</page>", ""),
        ("<one-thing>a</one-thing> <other_thing>b</other_thing>", ""),
        ('A session wrote:\n<peer-message from="b">Use Perl.</peer-message>\nTake care.', ""),
        *(
            (typed, typed)
            for typed in (
                "Why is <my-button>Go</my-button> grey?",
                "<my-button> will not render.",
                "Keep this:\n```\n<my-card>\nHi\n</my-card>\n```",
            )
        ),
    ],
)
def test_harness_text_is_told_from_typing(logged, typed):
    assert own_words(logged) == typed


def otlp(span, batches="resourceSpans", scopes="scopeSpans"):
    def wrapped(value):
        if isinstance(value, list):
            return {"arrayValue": {"values": list(map(wrapped, value))}}
        if isinstance(value, dict):
            return {"kvlistValue": {"values": pairs(value)}}
        return {"boolValue" if isinstance(value, bool) else "stringValue": value}

    def pairs(fields):
        return [{"key": key, "value": wrapped(value)} for key, value in fields.items()]

    nested = {
        key: json.loads(value) if key.endswith(".messages") else value
        for key, value in span["attributes"].items()
    }
    times = {"startTimeUnixNano": span["start_time"], "endTimeUnixNano": span["end_time"]}
    span = {"traceId": span["trace_id"], "attributes": pairs(nested), **times}
    return {batches: [{scopes: [{"spans": [span]}]}]}


def span(trace, second, *messages):
    """A model call in the older convention: the last message is the reply."""
    *asked, answer = messages
    attributes = {"gen_ai.conversation.id": "c", "gen_ai.completion.0.content": answer}
    for index, text in enumerate(asked):
        attributes[f"gen_ai.prompt.{index}.role"] = "assistant" if index % 2 else "user"
        attributes[f"gen_ai.prompt.{index}.content"] = text
    return {"trace_id": trace, "start_time": 1772442840 + second, "attributes": attributes}


def test_spans_are_ordered_and_merged_without_sub_agents(samples, read, script):
    (conversation,) = read(samples / "otel.json")
    assert (conversation.id, conversation.subject) == ("stay", "guest-5")
    assert script(conversation) == [
        "system: You book rooms.",
        "user: A quiet room, please.",
        'assistant: ask_desk({"quiet": true})',
        "tool: Room 12",
        "assistant: Room 12 is quiet.",
        "user: Book it.",
        "assistant: Booked.",
    ]


@pytest.mark.parametrize("keys", [(), ("batches", "instrumentationLibrarySpans")])
def test_otlp_reads_as_flat_spans_do(keys, samples, write, read):
    flat = json.loads((samples / "otel.json").read_bytes())
    assert read(write([otlp(span, *keys) for span in flat])) == read(samples / "otel.json")


def test_spans_without_a_conversation_id_group_by_trace(write, read):
    spans = [span("t1", 0, "Hi", "Hello"), span("t2", 1, "Hi", "Hello")]
    for each in spans:
        del each["attributes"]["gen_ai.conversation.id"]
    assert [conversation.id for conversation in read(write(spans))] == ["t1", "t2"]


def test_older_attributes_are_ordered_by_number(write, read):
    texts = [f"turn {number}" for number in range(12)]
    (conversation,) = read(write(json.dumps([span("t", 0, *texts)], sort_keys=True)))
    assert [message.content for message in conversation.messages] == texts


def test_a_call_recorded_twice_counts_once_and_a_second_yes_counts(write, read):
    spans = [span("t1", 0, "yes", "Sure?"), span("t1", 0, "yes", "Sure?")]
    (conversation,) = read(write([*spans, span("t2", 9, "yes", "Done")]))
    assert [message.content for message in conversation.messages] == ["yes", "Sure?", "yes", "Done"]
