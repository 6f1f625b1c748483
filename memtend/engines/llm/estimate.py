"""What curating some conversations would cost, without asking the model."""

import math
from collections.abc import Iterable

from pydantic_core import to_json

from memtend.engines.llm.chunking import chunks_of, entries_of
from memtend.engines.llm.prompting import prompt
from memtend.engines.prices import pricer
from memtend.schemas.base import CHARS_PER_TOKEN, count_tokens
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.run import Estimate
from memtend.schemas.summary import Transcript

# Judgement, not measurement: what the model writes cannot be known beforehand.
_NOTES_SHARE = {Privacy.SHARED: 0.1, Privacy.PERSONAL: 0.35}
_SCHEMA_TOKENS = 250
_TOKENS_A_MEMORY = 60
_NEIGHBOURS_SHOWN = 3


def estimate(transcripts: Iterable[Transcript], privacy: Privacy, policy: Policy) -> Estimate:
    """Summarizing is counted from the very chunks. The later stages follow from typical shares."""
    limit = policy.model.chunk_tokens * CHARS_PER_TOKEN
    conversations = chunks = said = 0
    for transcript in transcripts:
        conversations += 1
        for chunk in chunks_of(entries_of(transcript.conversation), limit):
            chunks += 1
            said += count_tokens(to_json([entry.shown() for entry in chunk]).decode())
    if not policy.model.name:
        return Estimate(conversations=conversations)

    notes = math.ceil(said * _NOTES_SHARE[privacy])
    entries = notes / _TOKENS_A_MEMORY * (1 + _NEIGHBOURS_SHOWN)
    batches = math.ceil(entries / policy.consolidation.batch_size)
    sent = (
        chunks * _overhead(f"summarize_{privacy}")
        + said
        + conversations * _overhead("curate")
        + notes
        + batches * _overhead("judge")
        + math.ceil(entries * _TOKENS_A_MEMORY)
    )
    completion = 3 * notes
    price = pricer(policy.model)
    return Estimate(
        conversations=conversations,
        calls=chunks + conversations + batches,
        prompt_tokens=sent,
        completion_tokens=completion,
        cost_usd=price(sent, completion) if price else None,
    )


def _overhead(name: str) -> int:
    return count_tokens(prompt(name)) + _SCHEMA_TOKENS
