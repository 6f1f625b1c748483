import asyncio
from dataclasses import dataclass

import pytest
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from memtend import Client
from memtend.adapters.langchain import MemoryMiddleware
from memtend.errors import InputError
from tests.support.serving import served, token_for


@dataclass
class Visitor:
    user_id: str


@pytest.fixture
def agent_with(client, agent_model):
    def agent_with(corpus="people", **settings):
        memory = MemoryMiddleware(client, corpus=corpus, learn_now=False, **settings)
        return create_agent("openai:scripted", middleware=[memory], checkpointer=InMemorySaver())

    return agent_with


def says(text, thread="t1", **configurable):
    return {"messages": [("user", text)]}, {"configurable": {"thread_id": thread, **configurable}}


def test_memory_is_in_the_request_and_never_in_the_thread(agent_with, agent_model, handed_over):
    agent = agent_with()
    agent.invoke(*says("Which instrument do I play?"), context=Visitor("u1"))
    state = asyncio.run(agent.ainvoke(*says("And when?", user_id="u1")))

    first, second = (request["messages"] for request in agent_model.requests)
    assert first[0] == second[0]
    assert (first[0]["role"], "walnuts" in first[0]["content"]) == ("system", True)
    assert "oboe" in agent_model.last
    assert "ferries" not in agent_model.last
    said = ["Which instrument do I play?", "Noted.", "And when?", "Noted."]
    assert [message.text for message in state["messages"]] == said
    [conversation] = handed_over()
    assert (conversation["id"], conversation["subject"]) == ("t1", "u1")
    assert [message["content"] for message in conversation["messages"]] == said


def test_the_tools_reach_the_runs_user_alone(agent_with, agent_model, client):
    mine, theirs = (client.memories(corpus="people", subject=s).memories[0] for s in ("u1", "u2"))
    agent_model.replies += [
        ("remember", {"text": "Keeps bees."}),
        ("recall", {"query": "insects"}),
        ("forget", {"memory_id": theirs.id}),
        ("forget", {"memory_id": mine.id}),
    ]
    state = asyncio.run(agent_with().ainvoke(*says("Tidy up."), context={"user_id": "u1"}))

    made, found, refused, gone = (m.text for m in state["messages"] if m.type == "tool")
    [bees, *others] = client.memories(corpus="people", subject="u1").memories
    assert made == f"Remembered as {bees.id}: Keeps bees."
    assert bees.id in found
    assert "no such memory" in refused
    assert client.get(theirs.id, corpus="people", subject="u2")
    assert gone == f"Forgotten: {mine.text}"
    assert mine not in others


def test_a_run_that_names_no_user_is_refused(agent_with, agent_model):
    with pytest.raises(InputError, match="names no user"):
        agent_with().invoke(*says("I am afraid of moths."))
    assert agent_model.requests == []


def test_a_shared_corpus_needs_no_user_and_takes_only_proposals(agent_with, agent_model):
    agent_model.replies.append(("remember", {"text": "Lunch is at noon."}))
    agent_with("team", subject=None, project="billing").invoke(*says("When do we release?"))
    assert "Tuesdays" in agent_model.last
    assert "staging" not in agent_model.last
    assert "Proposed as" in agent_model.last


def test_the_agent_answers_though_memory_is_switched_off(agent_with, memtend, caplog):
    memtend("corpus", "disable", "people")
    state = agent_with().invoke(*says("Hello.", user_id="u1"))
    assert state["messages"][-1].text == "Noted."
    assert "could not take in a conversation" in caplog.text


def test_a_graph_of_ones_own_carries_a_fact_to_the_next_thread(client, agent_model):
    memory, model = MemoryMiddleware(client, corpus="people"), ChatOpenAI(model="scripted")

    def answer(state):
        reply = model.invoke(memory.inject(state["messages"]))
        memory.hand_over([*state["messages"], reply])
        return {"messages": [reply]}

    graph = StateGraph(MessagesState).add_node(answer).add_edge(START, "answer").compile()
    graph.invoke(*says("I live in Tromsø, and I work as a midwife.", user_id="u8"))
    graph.invoke(*says("What is my job?", "t2", user_id="u8"))
    assert "midwife" in agent_model.last
    graph.invoke(*says("What is my job?", "t3", user_id="u9"))
    assert "midwife" not in agent_model.last


def test_a_session_injects_into_langchains_messages(client):
    session = client.session("c", corpus="team")
    for asked in (HumanMessage(["When do we release?"]), {"type": "human", "content": "Release?"}):
        before = str(asked)
        _, led = session.inject([asked])
        assert (type(led), "Tuesdays" in str(led), str(asked)) == (type(asked), True, before)


def test_a_client_of_a_server_will_do(memtend, filled, agent_model, handed_over):
    token = token_for(memtend.home, "app", "write", "people")
    with served(memtend.home) as url, Client(url=url, token=token) as client:
        memory = MemoryMiddleware(client, corpus="people", learn_now=False)
        agent_model.replies.append(("recall", {"query": "music"}))
        create_agent("openai:scripted", middleware=[memory]).invoke(*says("Hello.", user_id="u1"))
    assert "walnuts" in agent_model.last
    roles = [message["role"] for message in handed_over()[0]["messages"]]
    assert roles == ["user", "assistant", "tool", "assistant"]
