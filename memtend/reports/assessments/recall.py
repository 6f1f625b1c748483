"""Whether recall holds the answers to a user's own questions, and at what cost."""

import re
from collections.abc import Sequence
from datetime import datetime
from statistics import fmean

from memtend.errors import InputError, NotFoundError
from memtend.home import Home
from memtend.models.embedding import embed
from memtend.publish.manifest import read_manifest
from memtend.recall.index import Index
from memtend.recall.index_cache import IndexCache
from memtend.recall.indexing import segment_of
from memtend.reports.figures import ratio
from memtend.schemas.assessment import Attempt, Figure, Finding, RecallAssessment, RecallQuestion
from memtend.schemas.base import count_tokens
from memtend.schemas.memory import MemoryRecord
from memtend.schemas.policy import Embedding
from memtend.schemas.recall import Recall, Recalled
from memtend.text.dates import MONTHS
from memtend.text.search_terms import terms

_DATE = re.compile(rf"\b(?:\d{{4}}-\d\d-\d\d|{'|'.join(MONTHS)})\b")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_PROXY = (
    "An answer counts as correct when all its words are in what was recalled. No model judged it."
)


def published_index(home: Home, corpus: str) -> Index:
    """What agents are served from. Read directly, so that a test renews no memory."""
    published = read_manifest(home).corpora.get(corpus)
    if not published or not published.index:
        raise NotFoundError(f"{corpus} is not served. Run `memtend corpus enable {corpus}`.")
    return IndexCache(home).latest(corpus).index


def index_of(records: Sequence[MemoryRecord], now: datetime) -> Index:
    memories = [
        Recalled(id=str(place), text=record.text, created_at=now)
        for place, record in enumerate(records)
    ]
    model = Embedding().model
    return Index([segment_of(memories, embed([m.text for m in memories], model))], model)


def assess(
    index: Index,
    questions: Sequence[RecallQuestion],
    name: str,
    *,
    now: datetime,
    budget: int,
    min_score: float,
    prompt_price: float | None,
    construction_usd: float | None,
) -> RecallAssessment:
    scorable = scorable_among(questions)
    attempts = tuple(
        _attempt(each, index.recall(each.question, subject=each.subject, budget=budget, now=now))
        for each in scorable
    )
    correct, tokens = sum(a.correct for a in attempts), sum(a.tokens for a in attempts)
    score = correct / len(attempts)
    usd = None if prompt_price is None else tokens * prompt_price / 1e6
    low = Finding(
        code="low_score",
        message=f"Recall held the answer to {score:.0%} of the questions, under {min_score:.0%}.",
        advice="If the answers are stored, try a larger --budget. If not, they were never learnt.",
    )
    left_out = len(questions) - len(scorable)
    notes = {
        _PROXY: True,
        f"Left out, as an answer such as yes or no has no word to look for: {left_out}.": left_out,
        "To price recalled tokens, give --model or --price.": usd is None,
        "Nothing was recalled at all. A personal corpus needs a subject.": not tokens,
    }
    return RecallAssessment(
        of=name,
        questions=Figure.supplied(len(attempts)),
        budget=Figure.supplied(budget),
        score=Figure.measured(score),
        answer_words=Figure.measured(fmean(a.share_of_words for a in attempts)),
        tokens_per_question=Figure.measured(tokens / len(attempts)),
        tokens_per_correct_answer=Figure.measured(ratio(tokens, correct)),
        usd_per_correct_answer=Figure.estimated(ratio(usd, correct)),
        construction_usd=Figure.measured(construction_usd),
        attempts=attempts,
        findings=(low,) if score < min_score else (),
        notes=tuple(note for note, applies in notes.items() if applies),
    )


def scorable_among(questions: Sequence[RecallQuestion]) -> list[RecallQuestion]:
    if scorable := [question for question in questions if any(map(_wanted, question.answers))]:
        return scorable
    raise InputError("No answer has a word to look for. Write the fact itself, not yes or no.")


def _attempt(question: RecallQuestion, found: Recall) -> Attempt:
    said = _words(" ".join(f"{memory.project or ''} {memory.text}" for memory in found.memories))
    days = _words(" ".join(str(memory.created_at.date()) for memory in found.memories))
    # A memory's date can answer "when", but its digits must not answer "how many".
    share = max(
        len(wanted & (said | days if _DATE.search(answer) else said)) / len(wanted)
        for answer in question.answers
        if (wanted := _wanted(answer))
    )
    tokens = count_tokens(found.text)
    return Attempt(**dict(question), correct=share == 1, share_of_words=share, tokens=tokens)


def _wanted(answer: str) -> set[str]:
    return set() if answer.lower().strip(".!") in ("yes", "no", "true", "false") else _words(answer)


def _words(text: str) -> set[str]:
    return set(terms(_THOUSANDS.sub("", text)))
