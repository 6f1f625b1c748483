"""What curating some conversations would cost, without asking the model."""

import math
from collections.abc import Iterable
from typing import Any

from pydantic_core import to_json

from memtend.engines.llm import prompt_inputs
from memtend.engines.llm.chunking import chunks_of, entries_of
from memtend.engines.llm.questions import Question, prompt, strict_schema
from memtend.engines.llm.replies import Decisions, Notes, Proposals, Shape
from memtend.engines.prices import Usage, cost_of
from memtend.schemas.base import CHARS_PER_TOKEN, count_tokens
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.run import Estimate
from memtend.schemas.summary import Transcript

# Judgement, not measurement: what the model writes cannot be known beforehand.
_NOTES_SHARE = {Privacy.SHARED: 0.1, Privacy.PERSONAL: 0.35}
_TOKENS_A_MEMORY = 60
_NEIGHBOURS_SHOWN = 3


def estimate(transcripts: Iterable[Transcript], privacy: Privacy, policy: Policy) -> Estimate:
    """Summarizing is counted from the very chunks. The later stages follow from typical shares."""
    model = policy.model
    conversations = chunks = said = 0
    for transcript in transcripts:
        conversations += 1
        entries = entries_of(transcript.conversation)
        for chunk in chunks_of(entries, model.chunk_tokens * CHARS_PER_TOKEN):
            chunks += 1
            said += _own_tokens(prompt_inputs.to_summarize(chunk, privacy, policy.learning))
    if not model.name:
        return Estimate(conversations=conversations)

    notes = math.ceil(said * _NOTES_SHARE[privacy])
    shown = math.ceil(notes * (1 + _NEIGHBOURS_SHOWN))
    batches = math.ceil(shown / _TOKENS_A_MEMORY / policy.consolidation.batch_size)
    summarizing = chunks * _overhead(f"summarize_{privacy}", Notes) + said
    curating = conversations * _overhead("curate", Proposals) + notes
    drafting = Usage(summarizing + curating, 2 * notes)
    judging = Usage(batches * _overhead("judge", Decisions) + shown, notes)
    costs = cost_of(drafting, model, batched=model.batch), cost_of(judging, model)
    return Estimate(
        conversations=conversations,
        calls=chunks + conversations + batches,
        prompt_tokens=drafting.prompt + judging.prompt,
        completion_tokens=drafting.completion + judging.completion,
        cost_usd=None if None in costs else sum(filter(None, costs)),
    )


def expected_usage(question: Question[Any]) -> Usage:
    """What a request counts for under the caps, until the Batch API says what it took."""
    own = _own_tokens(question)
    share = max(_NOTES_SHARE.values()) if question.shape is Notes else 1
    return Usage(_overhead(question.prompt, question.shape) + own, math.ceil(own * share))


def _own_tokens(question: Question[Any]) -> int:
    return count_tokens(question.messages[-1]["content"])


def _overhead(name: str, shape: type[Shape]) -> int:
    return count_tokens(prompt(name) + to_json(strict_schema(shape)).decode())
