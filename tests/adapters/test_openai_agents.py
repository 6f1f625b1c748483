import asyncio
import json

import pytest
from agents import Agent, RunConfig, Runner, SQLiteSession, function_tool
from agents.run import ModelInputData

from memtend.adapters.openai_agents import AgentMemory
from memtend.errors import InputError

U1 = {"user_id": "u1"}


@function_tool
def sailings(pier: int) -> str:
    """When the ferry leaves."""
    return "hourly"


@pytest.fixture
def memory(client, agent_model):
    return AgentMemory(client, corpus="people", learn_now=False)


@pytest.fixture
def agent(memory):
    return Agent("Guide", instructions="Be brief.", model="m", tools=[sailings, *memory.tools])


def test_a_session_is_handed_over_once_with_its_tool_calls(memory, agent, agent_model, handed_over):
    agent_model.replies += [("sailings", {"pier": 3}), "Every hour."]
    session = SQLiteSession("s1")

    async def chat():
        for said in ("When is the ferry?", "May I bring my instrument?"):
            await memory.run(agent, said, context=U1, session=session)
        return await session.get_items()

    assert "memtend" not in json.dumps(asyncio.run(chat()))
    [instructions] = {request["instructions"] for request in agent_model.requests}
    assert "walnuts" in instructions
    assert instructions.endswith("Be brief.")
    assert "oboe" in agent_model.last
    assert "afraid" not in agent_model.last
    [conversation] = handed_over()
    assert (conversation["id"], conversation["subject"]) == ("s1", "u1")
    asked, call, result, _, _, answer = conversation["messages"]
    assert (asked["content"], answer["content"]) == ("When is the ferry?", "Noted.")
    assert call["tool_calls"][0]["function"] == {"name": "sailings", "arguments": '{"pier": 3}'}
    assert (result["role"], result["content"]) == ("tool", "hourly")


def test_a_streamed_run_keeps_its_own_filter(memory, agent, agent_model, handed_over):
    def in_french(call):
        return ModelInputData(call.model_data.input, "Parlez français.")

    async def stream():
        config = memory.run_config(RunConfig(call_model_input_filter=in_french), chat_id="s2")
        result = Runner.run_streamed(agent, "Hello.", context=U1, run_config=config)
        async for _ in result.stream_events():
            pass
        await memory.hand_over(result, chat_id="s2")

    asyncio.run(stream())
    [request] = agent_model.requests
    assert "walnuts" in request["instructions"]
    assert request["instructions"].endswith("Parlez français.")
    assert [each["content"] for each in handed_over()[0]["messages"]] == ["Hello.", "Noted."]


def test_a_history_that_the_server_keeps_is_not_sent_twice(memory, agent, agent_model):
    agent_model.replies.append(("sailings", {"pier": 3}))
    asyncio.run(memory.run(agent, "When is the ferry?", context=U1, conversation_id="conv"))
    assert [item["type"] for item in agent_model.requests[1]["input"]] == ["function_call_output"]


def test_the_tools_reach_the_runs_user_alone(memory, agent, agent_model, client):
    theirs = client.memories(corpus="people", subject="u2").memories[0]
    agent_model.replies += [
        ("remember", {"text": "Keeps bees."}),
        ("recall", {"query": "insects"}),
        ("forget", {"memory_id": theirs.id}),
    ]
    items = asyncio.run(memory.run(agent, "Tidy up.", context=U1)).to_input_list()

    made, found, refused = (item["output"] for item in items if "output" in item)
    bees = client.memories(corpus="people", subject="u1").memories[0]
    assert made == f"Remembered as {bees.id}: Keeps bees."
    assert bees.id in found
    assert "no such memory" in refused


def test_a_run_that_names_no_user_is_refused(memory, agent):
    with pytest.raises(InputError, match="names no user"):
        asyncio.run(memory.run(agent, "I am afraid of moths."))
