import json

import pytest
from langchain_core.load import dumpd
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    ChatMessage,
    HumanMessage,
    RemoveMessage,
    SystemMessage,
    ToolMessage,
    message_to_dict,
)
from openai.types.responses import ResponseFunctionToolCall, ResponseOutputText

from memtend.errors import InputError
from memtend.sources.reader import Reader, parse_conversation

SAID = [
    "user: Is the ferry running?",
    'assistant: sailings({"pier": 3})',
    "tool: hourly",
    "assistant: Every hour.",
]
CALL = {"type": "function_call", "call_id": "c", "name": "sailings", "arguments": '{"pier": 3}'}
USE = {"type": "tool_use", "id": "c", "name": "sailings", "input": {"pier": 3}}
RESPONSES = [
    {"role": "user", "content": "Is the ferry running?"},
    {"type": "reasoning", "id": "r", "content": [{"type": "reasoning_text", "text": "Look."}]},
    {**CALL, "id": "fc"},
    {"type": "function_call_output", "call_id": "c", "output": "hourly"},
    {
        "type": "message",
        "id": "msg",
        "role": "assistant",
        "content": [{"type": "output_text", "text": "Every hour."}],
    },
]
ANTHROPIC = [
    {"role": "user", "content": [{"type": "text", "text": "Is the ferry running?"}]},
    {"role": "assistant", "content": [{"type": "thinking", "thinking": "Look."}, USE]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "hourly"}]},
    {"role": "assistant", "content": "Every hour."},
]
LANGCHAIN = [
    HumanMessage(["Is the ferry running?", {"type": "image", "url": "pier.png"}]),
    AIMessage([USE], tool_calls=[{"id": "c", "name": "sailings", "args": {"pier": 3}}]),
    ToolMessage("hourly", tool_call_id="c"),
    AIMessageChunk("Every hour."),
]
AS_JSON = {
    "responses": RESPONSES,
    "anthropic": ANTHROPIC,
    "langchain-flat": [each.model_dump() for each in LANGCHAIN],
    "langchain-data": list(map(message_to_dict, LANGCHAIN)),
    "langchain-lc": list(map(dumpd, LANGCHAIN)),
}


@pytest.fixture
def decode(script):
    return lambda *messages: script(parse_conversation({"messages": messages}))


@pytest.mark.parametrize("shape", AS_JSON)
@pytest.mark.parametrize("saved", ["record", "list", "lines"])
def test_every_shape_in_a_file_gives_the_same_conversation(shape, saved, write, read, script):
    messages = AS_JSON[shape]
    content = {"record": [{"messages": messages}], "list": json.dumps(messages), "lines": messages}
    (conversation,) = read(write(content[saved]))
    assert script(conversation) == SAID
    assert conversation.messages[2].tool_call_id == conversation.messages[1].tool_calls[0].id == "c"


def test_the_sdks_own_objects_are_read(decode):
    assert decode(*LANGCHAIN) == SAID
    part = ResponseOutputText(type="output_text", text="Every hour.", annotations=[])
    reply = {"role": "assistant", "content": [part]}
    asked = ("human", "Is the ferry running?")
    assert decode(asked, ResponseFunctionToolCall(**CALL), RESPONSES[3], reply) == SAID


def test_an_old_langchain_dump_names_its_role_only_in_its_class(decode):
    old = {"lc": 1, "id": ["langchain", "schema", "HumanMessage"], "kwargs": {"content": "Ahoy."}}
    said = decode(SystemMessage("Be brief."), old, ChatMessage("Aye.", role="assistant"))
    assert said == ["system: Be brief.", "user: Ahoy.", "assistant: Aye."]


def test_what_langchain_writes_in_the_users_name_is_left_out(decode):
    summary = HumanMessage("I own a boat.", additional_kwargs={"lc_source": "summarization"})
    assert decode(RemoveMessage(id="1"), summary, HumanMessage("Go on.")) == ["user: Go on."]


def test_tools_that_the_provider_ran_are_calls_and_results(decode):
    page = {"type": "web_search_result", "title": "Tides", "encrypted_content": "AAAA"}
    screen = {"type": "computer_screenshot", "image_url": "data:image/png;base64,AAAA"}
    assert decode(
        {"type": "mcp_list_tools", "id": "l", "tools": []},
        {"type": "web_search_call", "id": "w", "action": {"query": "tides"}},
        {"type": "mcp_call", "id": "m", "name": "tide", "arguments": "{}", "output": "low"},
        {"type": "computer_call_output", "call_id": "s", "output": screen},
        {"type": "not_invented_yet", "id": "n"},
        {"role": "assistant", "content": [{"type": "web_search_tool_result", "content": [page]}]},
    ) == [
        'assistant: web_search({"query": "tides"})',
        "assistant: tide({})",
        "tool: low",
        "tool: ",
        'tool: [{"type": "web_search_result", "title": "Tides"}]',
    ]


@pytest.mark.parametrize(
    ("message", "cause"),
    [
        ({"type": "message", "content": "Ahoy."}, "no role"),
        ({"type": "first_mate", "content": "Ahoy."}, "--role first_mate=user"),
        ({"type": "human"}, "no content"),
    ],
)
def test_words_with_no_known_speaker_are_refused_and_not_dropped(message, cause, decode):
    with pytest.raises(InputError, match=cause):
        decode(message)


def test_items_that_name_their_conversations_are_not_run_together(write, read):
    rows = [{**RESPONSES[4], "thread_id": thread} for thread in "ab"]
    assert [each.id for each in read(write(rows))] == ["a", "b"]


def test_a_stray_message_among_conversations_is_reported(write, chat):
    reader = Reader()
    assert len(list(reader.conversations([write([chat("Ahoy."), RESPONSES[0]])]))) == 1
    assert [each.reason for each in reader.unreadable] == ["it has no list of messages"]
