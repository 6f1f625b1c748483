"""A LangChain agent that is told something in one thread, and knows it in the next.

pip install ".[langchain]" langchain-openai
export OPENAI_API_KEY=...    # and OPENAI_BASE_URL for another provider
python examples/langchain_agent.py --model MODEL
"""

import argparse
import os

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver

from memtend import Client
from memtend.adapters.langchain import MemoryMiddleware

parser = argparse.ArgumentParser(description="Three threads, of two users.")
parser.add_argument("--model", required=True)
parser.add_argument("--home", default=os.environ.get("MEMTEND_HOME", ".memtend"))
args = parser.parse_args()

with Client(args.home, create=True) as client:
    client.create_corpus("people", privacy="personal")
    agent = create_agent(
        f"openai:{args.model}",
        system_prompt="You help people to cook.",
        middleware=[MemoryMiddleware(client, corpus="people")],
        checkpointer=InMemorySaver(),
    )
    for user, thread, said in [
        ("ana", "monday", "I am allergic to sesame."),
        ("ana", "tuesday", "What could I make tonight?"),
        ("ben", "wednesday", "What could I make tonight?"),
    ]:
        state = agent.invoke(
            {"messages": [{"role": "user", "content": said}]},
            {"configurable": {"thread_id": thread}},
            context={"user_id": user},
        )
        print(f"{user}: {said}\nagent: {state['messages'][-1].text}")
