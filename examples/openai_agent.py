"""An OpenAI Agents SDK agent that is told something in one session, and knows it in the next.

pip install ".[openai-agents]"
export OPENAI_API_KEY=...
python examples/openai_agent.py --model MODEL
"""

import argparse
import asyncio
import os

from agents import Agent, RunConfig, SQLiteSession

from memtend import Client
from memtend.adapters.openai_agents import AgentMemory

parser = argparse.ArgumentParser(description="Three sessions, of two users.")
parser.add_argument("--model", required=True)
parser.add_argument("--home", default=os.environ.get("MEMTEND_HOME", ".memtend"))
args = parser.parse_args()


async def chat(client: Client) -> None:
    memory = AgentMemory(client, corpus="people")
    agent = Agent(
        name="Cook", instructions="You help people to cook.", model=args.model, tools=memory.tools
    )
    for user, session, said in [
        ("ana", "monday", "I am allergic to sesame."),
        ("ana", "tuesday", "What could I make tonight?"),
        ("ben", "wednesday", "What could I make tonight?"),
    ]:
        result = await memory.run(
            agent,
            said,
            context={"user_id": user},
            session=SQLiteSession(session),
            run_config=RunConfig(tracing_disabled=True),
        )
        print(f"{user}: {said}\nagent: {result.final_output}")


with Client(args.home, create=True) as client:
    client.create_corpus("people", privacy="personal")
    asyncio.run(chat(client))
