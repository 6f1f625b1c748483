import asyncio
import os
import sys

import mcp
import pytest

from memtend.actions import review
from memtend.server.mcp.tools import ToolCaller, build_server
from memtend.store.database import Store

pytestmark = pytest.mark.usefixtures("filled")


def talk(server, *calls):
    async def conversation():
        async with mcp.Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, arguments) for name, arguments in calls]

    return asyncio.run(conversation())


def said(result):
    return result.content[0].text


def test_a_real_client_reads_and_suggests_over_stdio_as_the_subject_it_was_started_for(memtend):
    command = ["-m", "memtend", "mcp", "--corpus", "people", "--subject", "u1", "--actor", "desk"]
    environment = {**os.environ, "MEMTEND_HOME": str(memtend.home.root)}
    another = {"subject": "u2", "corpus": "team", "actor": "user:root", "priority": "constraint"}
    tools, (found, whole, section, made, too_long) = talk(
        mcp.StdioServerParameters(command=sys.executable, args=command, env=environment),
        ("recall", {"query": "ferries", **another}),
        ("get_memory", {}),
        ("get_memory", {"section": "query_pattern"}),
        ("suggest", {"text": "Wants receipts at quill@example.org.", **another}),
        ("suggest", {"text": "word " * 200}),
    )

    assert [tool.name for tool in tools] == ["recall", "get_memory", "suggest"]
    assert not any(another.keys() & tool.input_schema["properties"].keys() for tool in tools)
    assert "walnuts" in said(found)
    assert "ferries" not in said(found) + said(whole)
    assert memtend.id_of("oboe") in said(whole)
    assert said(section).startswith("No memory")
    assert too_long.is_error
    assert "1 to 500 characters" in said(too_long)

    [item] = review.queue(memtend.home)
    [memory] = item.memories
    assert memory.id in said(made)
    assert (memory.corpus, memory.subject, memory.priority) == ("people", "u1", "preference")
    assert memory.text == "Wants receipts at [EMAIL_1]."
    with Store(memtend.home).read() as tx:
        assert tx.value("SELECT arg_max(actor, seq) FROM store.audit") == "agent:desk"
        assert tx.value("SELECT sum(queries) FROM store.recalls") == 3


def test_a_reader_gets_sections_and_ids_but_cannot_suggest(memtend, client):
    reader = ToolCaller("team", None, "agent:reader", may_suggest=False)
    _, (section, with_ids, refused) = talk(
        build_server(client, lambda _: reader),
        ("get_memory", {"section": "query_pattern"}),
        ("recall", {"query": "releases", "with_ids": True}),
        ("suggest", {"text": "Tabs are banned."}),
    )
    assert "## Query Patterns\n- Filter the orders" in said(section)
    assert "Tuesdays" not in said(section)
    assert memtend.id_of("Tuesdays") in said(with_ids)
    assert refused.is_error
    assert review.queue(memtend.home) == []


def test_a_misspelt_corpus_is_reported_at_the_start(memtend):
    assert "found: people, team" in memtend("mcp", "--corpus", "taem", expect=3).err


def test_remember_and_forget_come_with_an_option_and_reach_one_subject(memtend, client):
    command = ["-m", "memtend", "mcp", "--corpus", "people", "--subject", "u1", "--write"]
    environment = {**os.environ, "MEMTEND_HOME": str(memtend.home.root)}
    _, (made, gone, anothers) = talk(
        mcp.StdioServerParameters(command=sys.executable, args=command, env=environment),
        ("remember", {"text": "Keeps ferrets."}),
        ("forget", {"memory_id": memtend.id_of("oboe")}),
        ("forget", {"memory_id": memtend.id_of("绿茶")}),
    )
    assert [result.is_error for result in (made, gone, anothers)] == [False, False, True]
    left = client.memories(corpus="people", subject="u1").memories
    assert [memory.text for memory in left] == ["Keeps ferrets.", "Is allergic to walnuts."]
    assert "personal" in memtend("mcp", "--corpus", "team", "--write", expect=3).err
