"""A chat written for mem0: search before the model, and add after it. Only its import has changed.

export OPENAI_API_KEY=...    # and OPENAI_BASE_URL for another provider
python examples/mem0_chat.py --model MODEL
"""

import argparse
import os

from openai import OpenAI

from memtend.adapters.mem0 import Memory

parser = argparse.ArgumentParser(description="Three chats, of two users.")
parser.add_argument("--model", required=True)
parser.add_argument("--home", default=os.environ.get("MEMTEND_HOME", ".memtend"))
args = parser.parse_args()

openai = OpenAI()

with Memory(args.home) as memory:
    for user, said in [
        ("ana", "I am allergic to sesame."),
        ("ana", "What could I make tonight?"),
        ("ben", "What could I make tonight?"),
    ]:
        found = memory.search(said, filters={"user_id": user}, top_k=5)["results"]
        known = "".join(f"\n- {each['memory']}" for each in found)
        system = {"role": "system", "content": f"You help people to cook. You know:{known}"}
        question = {"role": "user", "content": said}
        reply = openai.chat.completions.create(model=args.model, messages=[system, question])
        answer = reply.choices[0].message.content
        memory.add([question, {"role": "assistant", "content": answer}], user_id=user)
        print(f"{user}: {said}\nagent: {answer}")
