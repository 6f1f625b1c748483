"""A chat with memory: a stable prefix, a recall for each question, hand-over and compaction.

    export OPENAI_API_KEY=...    # and OPENAI_BASE_URL for another provider
    python examples/chat_loop.py --model MODEL --corpus team

The next `memtend run --corpus team` learns from the chat, once it has gone quiet.
"""

import argparse
import os
import sys
import uuid

from openai import OpenAI

from memtend import Client

parser = argparse.ArgumentParser(description="Chat with memory, one line a turn.")
parser.add_argument("--model", required=True)
parser.add_argument("--corpus", required=True)
parser.add_argument("--subject", help="the user's id")
parser.add_argument("--home", default=os.environ.get("MEMTEND_HOME", ".memtend"))
parser.add_argument("--compact-after", type=int, default=40, metavar="MESSAGES")
args = parser.parse_args()

openai = OpenAI()


def complete(messages: list) -> str:
    reply = openai.chat.completions.create(model=args.model, messages=messages)
    return reply.choices[0].message.content or ""


with Client(args.home) as memory:
    chat_id = str(uuid.uuid4())
    session = memory.session(chat_id, corpus=args.corpus, subject=args.subject)
    transcript = []  # All that was said, for memtend.
    context = []  # What the model sees, which compaction shortens.

    for line in filter(str.strip, sys.stdin):
        question = {"role": "user", "content": line.strip()}
        # Memory goes into the request only. The history stays as it was said.
        answer = {"role": "assistant", "content": complete(session.inject([*context, question]))}
        print(answer["content"], flush=True)
        context += [question, answer]
        transcript += [question, answer]

        # Handing over a conversation again adds only its new messages.
        record = {"id": chat_id, "subject": args.subject, "messages": transcript}
        memory.submit([record], corpus=args.corpus)

        if len(context) >= args.compact_after:
            summary = complete([*context, {"role": "user", "content": "Summarize our chat."}])
            context = [{"role": "system", "content": f"The chat so far: {summary}"}]
            session.compacted()
