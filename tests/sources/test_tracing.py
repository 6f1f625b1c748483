"""Langfuse, LangSmith, OpenInference and OpenTelemetry's log events."""

import csv
import gzip
import io
import json

import polars
import pytest

from memtend.errors import InputError
from memtend.sources.reader import Reader

SAID = ["user: I cycle to work.", "assistant: How far?", "user: 42", "assistant: Quite far."]


def messages(*texts):
    return [{"role": ("user", "assistant")[n % 2], "content": t} for n, t in enumerate(texts)]


def reply(text):
    return {"role": "assistant", "content": text}


def at(second):
    return f"2026-03-02 09:00:{second:02}.000000"


def step(own, trace, kind, seconds, given=None, returned=None, parent=None, **more):
    """A row of Langfuse's blob export."""
    ids = {"id": own, "trace_id": trace, "parent_observation_id": parent, "type": kind}
    times = {"start_time": at(seconds[0]), "end_time": at(seconds[1])}
    payloads = {"input": given, "output": returned}
    texts = {
        k: v if isinstance(v, str) else json.dumps(v) if v else "" for k, v in payloads.items()
    }
    return ids | times | texts | {"session_id": "s1", "user_id": "u7"} | more


CALLS = [
    step(
        "o2",
        "t2",
        "GENERATION",
        (9, 10),
        messages("I cycle to work.", "How far?", "42"),
        "Quite far.",
    ),
    step("o1", "t1", "GENERATION", (0, 1), messages("I cycle to work."), reply("How far?")),
]


def as_csv(rows, cell=lambda value: value):
    saved = io.StringIO()
    csv.writer(saved).writerows([rows[0], *([cell(v) for v in row.values()] for row in rows)])
    return saved.getvalue()


def as_parquet(rows):
    saved = io.BytesIO()
    polars.DataFrame(rows).write_parquet(saved)
    return saved.getvalue()


def camel(row):
    return {k[0] + k.title().replace("_", "")[1:]: v for k, v in row.items()}


SAVED = {
    "lines": lambda rows: rows,
    "list": lambda rows: json.dumps(list(map(camel, rows)), indent=2),
    "api": lambda rows: json.dumps({"data": list(map(camel, rows)), "meta": {"page": 1}}),
    "encoded twice": lambda rows: [row | {"input": json.dumps(row["input"])} for row in rows],
    "parsed": lambda rows: [row | {"input": json.loads(row["input"])} for row in rows],
    "csv": lambda rows: gzip.compress(as_csv(rows).encode()),
    "csv of JSON cells": lambda rows: as_csv(list(map(camel, rows)), json.dumps),
    "parquet": as_parquet,
    "overlapping": lambda rows: rows + rows,
}


@pytest.mark.parametrize("how", SAVED)
def test_langfuse_reads_the_same_however_it_was_saved(how, write, read, script):
    (found,) = read(write(SAVED[how](CALLS), "export/a").parent)
    assert (found.id, found.subject, script(found)) == ("s1", "u7", SAID)
    assert [found] == read(write(CALLS))


def test_a_user_id_that_pandas_wrote_as_a_float_is_the_same_user(write, read):
    assert read(write(as_csv([CALLS[1] | {"user_id": 7.0}])))[0].subject == "7"


def test_older_observations_get_their_session_from_the_file_of_traces(write, read, script):
    bare = [{k: v for k, v in row.items() if k not in ("session_id", "user_id")} for row in CALLS]
    traces = [
        {
            "id": each,
            "timestamp": at(0),
            "session_id": "s1",
            "user_id": "u7",
            "input": "",
            "output": "",
        }
        for each in ("t1", "t2")
    ]
    files = write(bare, "blob/observations/1"), write(as_csv(traces), "blob/traces/1")
    (found,) = read(*files)
    assert (found.id, found.subject, script(found)) == ("s1", "u7", SAID)
    with pytest.raises(InputError, match="holds no messages"):
        read(files[1])


def test_a_table_of_traces_alone_has_the_requests_and_the_replies(write, read, script):
    ids = {"sessionId": "s1", "userId": "u7"}
    rows = [
        {
            "id": "a",
            "timestamp": at(0),
            "input": {"question": "I cycle to work."},
            "output": "How far?",
        },
        {"id": "b", "timestamp": at(5), "input": "42", "output": {"answer": "Quite far."}},
    ]
    assert script(*read(write([row | ids for row in rows]))) == SAID


def test_what_the_application_wrote_in_the_user_s_role_is_left_out(write, read, script):
    wrapped = "Notes: always pay in cash.\nQuestion: I cycle to work."
    tool = {"role": "tool", "content": {"type": "function", "function": {"name": "map"}}}
    steps = [
        step("r", "t1", "SPAN", (0, 8), {"args": ["I cycle to work."]}, "How far?"),
        step("a", "t1", "GENERATION", (1, 2), messages("You are a planner. Plan."), "Ask.", "r"),
        step(
            "b",
            "t1",
            "GENERATION",
            (3, 4),
            [*messages("Be brief!"), *messages(wrapped), tool],
            "How far?",
            "r",
        ),
        step("c", "t2", "GENERATION", (9, 10), messages(wrapped, "How far?", "42"), "Quite far."),
    ]
    assert script(*read(write(steps))) == SAID


@pytest.mark.parametrize("kind", ["TOOL", "GUARDRAIL", "AGENT"])
def test_a_call_below_a_tool_or_another_agent_is_not_the_person_s(kind, write, read, script):
    steps = [
        step("r", "t1", "AGENT", (0, 8)),
        CALLS[1] | {"parent_observation_id": "r"},
        step("k", "t1", kind, (2, 2), parent="r"),
        step("s", "t1", "GENERATION", (3, 4), messages("Always measure routes."), "Done.", "k"),
    ]
    assert script(*read(write(steps))) == SAID[:2]


def test_an_argument_that_no_model_saw_is_not_a_request(write, read, script):
    steps = [
        step("r", "t1", "SPAN", (0, 8), "job-5521", "ok"),
        CALLS[1] | {"parent_observation_id": "r"},
    ]
    assert script(*read(write(steps))) == SAID[:2]


def test_a_payload_that_was_cut_short_is_reported_and_not_read_as_prose(write):
    reader = Reader()
    list(reader.conversations([write([CALLS[1], CALLS[0] | {"input": CALLS[0]["input"][:40]}])]))
    assert "cut short" in reader.unreadable[0].reason


def test_two_people_in_one_session_are_kept_apart(write, read):
    other = step("x", "t3", "GENERATION", (20, 21), messages("I drive."), "Fine.", user_id="u8")
    assert [(each.subject, len(each.messages)) for each in read(write([*CALLS, other]))] == [
        ("u7", 4),
        ("u8", 2),
    ]


def constructed(name, text):
    return {"lc": 1, "type": "constructor", "id": ["langchain", name], "kwargs": {"content": text}}


def langsmith_runs():
    history = [
        {"type": ("human", "ai")[n % 2], "content": t.partition(": ")[2]}
        for n, t in enumerate(SAID)
    ]
    about = {"session_id": "project", "extra": {"metadata": {"thread_id": "s1", "user_id": "u7"}}}
    root = {"run_type": "chain", "parent_run_id": None, **about}
    call = {"run_type": "llm", "session_id": "project", "extra": {}}
    return [
        root
        | {
            "id": "a",
            "trace_id": "a",
            "start_time": at(0),
            "inputs": {"messages": [["user", "I cycle to work."]]},
            "outputs": {"messages": history[:2]},
        },
        call
        | {
            "id": "b",
            "trace_id": "a",
            "parent_run_id": "a",
            "start_time": at(1),
            "inputs": {"messages": [[constructed("HumanMessage", "I cycle to work.")]]},
            "outputs": {
                "generations": [[{"text": "", "message": constructed("AIMessage", "How far?")}]]
            },
        },
        root
        | {
            "id": "c",
            "trace_id": "c",
            "start_time": at(5),
            "inputs": {"messages": history[2:3]},
            "outputs": {"messages": history},
        },
        call
        | {
            "id": "d",
            "trace_id": "c",
            "parent_run_id": "c",
            "start_time": 1772442006000,
            "inputs": {"messages": messages("I cycle to work.", "How far?", "42")},
            "outputs": {"choices": [{"message": reply("Quite far.")}, {"message": reply("No.")}]},
        },
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda runs: runs,
        lambda runs: runs[::2],
        lambda runs: [runs[0] | {"child_runs": runs[1:2]}, runs[2] | {"child_runs": runs[3:]}],
        lambda runs: as_parquet(
            [
                {k: v if isinstance(v, str) else json.dumps(v) for k, v in run.items()}
                for run in runs
            ]
        ),
    ],
    ids=["lines", "roots alone", "nested", "parquet"],
)
def test_langsmith_runs_go_by_their_thread_and_not_their_project(saved, write, read, script):
    (found,) = read(write(saved(langsmith_runs())))
    assert (found.id, found.subject, script(found)) == ("s1", "u7", SAID)


def otel_span(trace="t", **attributes):
    said = {"gen_ai.input.messages": json.dumps(messages("Hi"))}
    return {"trace_id": trace, "start_time": at(0), "attributes": said | attributes}


@pytest.mark.parametrize(
    "names",
    [
        {"session.id": "s1", "user.id": "u7"},
        {"langfuse.session.id": "s1", "langfuse.user.id": "u7"},
        {
            "traceloop.association.properties.chat_id": "s1",
            "traceloop.association.properties.user_id": "u7",
        },
        {"session_id": "s1", "customer_id": "u7"},
        {"ai.telemetry.metadata.sessionId": "s1", "acme.user_id": "u7"},
        {"metadata": '{"thread_id": "s1", "userId": "u7"}'},
        {
            "gen_ai.conversation.id": "s1",
            "session.id": "tab",
            "enduser.id": "u7",
            "process.user.id": "0",
        },
    ],
)
def test_a_session_and_a_user_are_named_on_a_span_or_its_resource(names, write, read):
    on_resource = {"resource": {"attributes": names}, "scopeSpans": [{"spans": [otel_span()]}]}
    for record in (otel_span(**names), {"resourceSpans": [on_resource]}):
        assert [(each.id, each.subject) for each in read(write([record]))] == [("s1", "u7")]


def test_the_ids_of_threads_and_connections_name_no_conversation(write, read):
    ids = {
        "thread.id": 1,
        "mcp.session.id": "m",
        "langsmith.trace.session_id": "p",
        "db.user_id": 0,
    }
    assert [(each.id, each.subject) for each in read(write([otel_span(**ids)]))] == [("t", None)]


def test_openinference_messages_have_parts_and_calls_in_any_order(write, read, script):
    asked, answered = "llm.input_messages", "llm.output_messages.0.message"
    flat = {
        f"{answered}.tool_calls.0.tool_call.function.name": "route",
        f"{answered}.tool_calls.0.tool_call.function.arguments": "{}",
        f"{asked}.10.message.role": "tool-response",
        f"{asked}.10.message.content": "sunny",
        f"{asked}.2.message.contents.1.message_content.text": "to work.",
        f"{asked}.2.message.contents.0.message_content.text": "I cycle",
        f"{asked}.2.message.role": "user",
        "openinference.span.kind": "LLM",
    }
    found = read(write([{"trace_id": "t", "attributes": flat}]))
    assert script(*found) == ["user: I cycle\nto work.", "tool: sunny", "assistant: route({})"]
    nested = {"llm": {"input_messages": [{"message": each} for each in messages("Hi")]}}
    columns = {"attributes.llm.input_messages": [{"message.role": "user", "message.content": "Hi"}]}
    for row in ({"attributes": nested}, columns):
        assert script(*read(write([{"context.trace_id": "t", **row}]))) == ["user: Hi"]


def typed(value):
    if isinstance(value, dict):
        return {
            "kvlistValue": {"values": [{"key": k, "value": typed(v)} for k, v in value.items()]}
        }
    if isinstance(value, list):
        return {"arrayValue": {"values": list(map(typed, value))}}
    return {"intValue": str(value)} if isinstance(value, int) else {"stringValue": value}


def logs(records, traced):
    def pairs(fields):
        return typed(fields)["kvlistValue"]["values"]

    entries = [
        {
            "timeUnixNano": str((1772442000 + call) * 10**9),
            "eventName": name,
            "body": typed(body),
            "attributes": pairs(attributes),
        }
        | ({"traceId": f"t{call}", "spanId": f"s{call}"} if traced else {})
        for call, name, body, attributes in records
    ]
    resource = {"attributes": pairs({"session.id": "s1", "user.id": "u7"})}
    return [
        {"resourceLogs": [{"resource": resource, "scopeLogs": [{"logRecords": [entry]}]}]}
        for entry in entries
    ]


@pytest.mark.parametrize("traced", [True, False])
def test_log_events_of_both_conventions_give_each_message_once(traced, write, read, script):
    texts = [line.partition(": ")[2] for line in SAID]
    older, newer = [], []
    for call in (1, 3):
        history, answer = messages(*texts[:call]), reply(texts[call])
        older += [
            (call, f"gen_ai.{m['role']}.message", {"content": m["content"]}, {}) for m in history
        ]
        older += [
            (call, "gen_ai.choice", {"index": 0, "message": answer}, {}),
            (call, "cache.miss", "key", {}),
        ]
        details = {"gen_ai.input.messages": history, "gen_ai.output.messages": [answer]}
        newer.append((call, "gen_ai.client.inference.operation.details", "", details))
    for records in (older, newer):
        (found,) = read(write(logs(records, traced)))
        assert (found.id, found.subject, script(found)) == ("s1", "u7", SAID)
