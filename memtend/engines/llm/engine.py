"""The `llm` engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import Generic, TypeVar

from pydantic import SecretStr

from memtend.engines.call_budget import CallBudget
from memtend.engines.llm import prompt_inputs
from memtend.engines.llm.caller import DeferredError, ModelCaller
from memtend.engines.llm.chunking import Chunk, NumberedText, chunks_of, entries_of, halves
from memtend.engines.llm.faults import DeclinedError, TooLongError, UnusableError
from memtend.rules.judging.candidates import allowance
from memtend.rules.judging.judge_batches import halves_of
from memtend.schemas.base import CHARS_PER_TOKEN
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.summary import Candidate, Candidates, Failure, Summary, SummaryLine, Transcript
from memtend.schemas.verdict import JudgeBatch, Judgement

Item = TypeVar("Item", Transcript, Summary)
Part = TypeVar("Part")
Found = TypeVar("Found")

# Long enough to keep every connection busy, and short enough that a crash wastes little.
_ROUNDS_IN_A_GROUP = 16


@dataclass
class _Answers(Generic[Part, Found]):
    found: list[Found] = field(default_factory=list)
    # The parts that got no usable answer, with the reason.
    failed: list[tuple[Part, str]] = field(default_factory=list)
    is_deferred: bool = False


@dataclass(frozen=True)
class LlmEngine:
    privacy: Privacy
    policy: Policy
    api_key: SecretStr

    @property
    def group_size(self) -> int:
        return _ROUNDS_IN_A_GROUP * self.policy.model.concurrency

    def summarize(
        self, transcripts: Sequence[Transcript], budget: CallBudget
    ) -> list[Summary | Failure]:
        caller, learning = self._caller(budget, "summarize"), self.policy.learning

        def take_notes(transcript: Transcript, chunk: Chunk) -> Iterable[SummaryLine]:
            question = prompt_inputs.to_summarize(chunk, self.privacy, learning)
            answer = caller.ask(question, transcript.key)
            return prompt_inputs.lines_of(answer.reply, chunk, transcript)

        found = self._by_chunk(
            caller, transcripts, lambda t: entries_of(t.conversation), take_notes
        )
        return [
            chunks
            if isinstance(chunks, Failure)
            else Summary(
                key=transcript.key,
                lines=tuple(line for lines in chunks for line in lines),
                allowance=allowance(transcript.conversation, self.privacy, learning),
            )
            for transcript, chunks in found
        ]

    def curate(
        self, summaries: Sequence[Summary], budget: CallBudget
    ) -> list[Candidates | Failure]:
        caller, learning = self._caller(budget, "curate"), self.policy.learning

        def choose(summary: Summary, chunk: Chunk) -> Iterable[Candidate]:
            question = prompt_inputs.to_curate(chunk, summary.allowance, self.privacy, learning)
            answer = caller.ask(question, summary.key)
            return prompt_inputs.candidates_of(answer.reply, chunk, summary)

        return [
            chunks
            if isinstance(chunks, Failure)
            # The best of each chunk come first, so that the cap does not favour the opening.
            else Candidates(
                key=summary.key,
                candidates=tuple(c for rank in zip_longest(*chunks) for c in rank if c),
            )
            for summary, chunks in self._by_chunk(
                caller, summaries, prompt_inputs.note_entries, choose
            )
        ]

    def judge(self, batches: Sequence[JudgeBatch], budget: CallBudget) -> list[Judgement]:
        caller = self._caller(budget, "judge")

        def decide(batch: JudgeBatch) -> list[Judgement]:
            answer = caller.ask(prompt_inputs.to_judge(batch, self.policy), batch.key)
            return [prompt_inputs.judgement_of(answer, batch)]

        def judged(batch: JudgeBatch) -> Judgement:
            # A batch mixes conversations, so what was declined is narrowed down to its own.
            parts = _splitting(batch, decide, halves_of, (TooLongError, DeclinedError))
            return Judgement(
                key=batch.key,
                verdicts=tuple(verdict for part in parts.found for verdict in part.verdicts),
                promotions=tuple(each for part in parts.found for each in part.promotions),
                unanswered={m.id: reason for part, reason in parts.failed for m in part.memories},
            )

        return caller.each(judged, batches)

    def _by_chunk(
        self,
        caller: ModelCaller,
        items: Sequence[Item],
        entries: Callable[[Item], Iterator[NumberedText]],
        ask: Callable[[Item, Chunk], Iterable[Found]],
    ) -> Iterator[tuple[Item, list[list[Found]] | Failure]]:
        """For each item, what each of its chunks gave. One failed chunk fails the item."""
        limit = self.policy.model.chunk_tokens * CHARS_PER_TOKEN
        jobs = [(item, chunk) for item in items for chunk in chunks_of(entries(item), limit)]

        def work(job: tuple[Item, Chunk]) -> _Answers[Chunk, Found]:
            item, chunk = job
            return _splitting(chunk, lambda part: ask(item, part), halves, (TooLongError,))

        answers: dict[str, list[_Answers[Chunk, Found]]] = {item.key: [] for item in items}
        for (item, _), result in zip(jobs, caller.each(work, jobs), strict=True):
            answers[item.key].append(result)
        for item in items:
            chunks = answers[item.key]
            if reasons := [reason for chunk in chunks for _, reason in chunk.failed]:
                yield item, Failure(key=item.key, reason=reasons[0])
            elif not any(chunk.is_deferred for chunk in chunks):
                yield item, [chunk.found for chunk in chunks]

    def _caller(self, budget: CallBudget, stage: str) -> ModelCaller:
        return ModelCaller(self.policy.model, self.api_key, budget, stage)


def _splitting(
    whole: Part,
    ask: Callable[[Part], Iterable[Found]],
    split: Callable[[Part], Sequence[Part]],
    split_on: tuple[type[UnusableError], ...],
) -> _Answers[Part, Found]:
    """Ask about the whole, and about ever smaller parts of whatever meets one of these errors."""
    answers = _Answers[Part, Found]()
    parts = [whole]
    while parts:
        part = parts.pop(0)
        try:
            answers.found += ask(part)
        except DeferredError:
            answers.is_deferred = True
        except UnusableError as error:
            if isinstance(error, split_on) and (smaller := split(part)):
                parts[:0] = smaller
                continue
            answers.failed.append((part, str(error)))
            if not isinstance(error, DeclinedError):
                # The other parts would most likely be paid for and fail too.
                answers.failed += [(other, str(error)) for other in parts]
                break
    return answers
