"""The `llm` engine."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import TypeVar

from pydantic import SecretStr

from memtend.engines.call_budget import CallBudget
from memtend.engines.llm import prompt_inputs
from memtend.engines.llm.caller import ModelCaller
from memtend.engines.llm.chunking import Chunk, NumberedText, chunks_of, entries_of, halves
from memtend.engines.llm.faults import TooLongError, UnusableError
from memtend.engines.llm.replies import Decisions, Notes, Proposals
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
        caller = self._caller(budget, "summarize")
        learning = self.policy.learning

        def take_notes(transcript: Transcript, chunk: Chunk) -> Iterable[SummaryLine]:
            shown = self._brief(
                trusted_roles=learning.trusted_roles, messages=[entry.shown() for entry in chunk]
            )
            answer = caller.ask(f"summarize_{self.privacy}", shown, Notes, transcript.key)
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
            for transcript, chunks in zip(transcripts, found, strict=True)
        ]

    def curate(
        self, summaries: Sequence[Summary], budget: CallBudget
    ) -> list[Candidates | Failure]:
        caller = self._caller(budget, "curate")

        def choose(summary: Summary, chunk: Chunk) -> Iterable[Candidate]:
            notes = [entry.shown() for entry in chunk]
            shown = self._brief(corpus=self.privacy, limit=summary.allowance, notes=notes)
            answer = caller.ask("curate", shown, Proposals, summary.key)
            return prompt_inputs.candidates_of(answer.reply, chunk, summary)

        found = self._by_chunk(caller, summaries, prompt_inputs.note_entries, choose)
        return [
            chunks
            if isinstance(chunks, Failure)
            # The best of each chunk come first, so that the cap does not favour the opening.
            else Candidates(
                key=summary.key,
                candidates=tuple(c for rank in zip_longest(*chunks) for c in rank if c),
            )
            for summary, chunks in zip(summaries, found, strict=True)
        ]

    def judge(self, batches: Sequence[JudgeBatch], budget: CallBudget) -> list[Judgement | Failure]:
        caller = self._caller(budget, "judge")

        def decide(batch: JudgeBatch) -> list[Judgement]:
            shown = self._brief(
                promotion_projects=self.policy.consolidation.promotion_projects,
                **prompt_inputs.batch_entries(batch),
            )
            answer = caller.ask("judge", shown, Decisions, batch.key)
            return [prompt_inputs.judgement_of(answer, batch)]

        def judged(batch: JudgeBatch) -> Judgement | Failure:
            parts = _splitting(batch.key, batch, decide, halves_of)
            if isinstance(parts, Failure):
                return parts
            return Judgement(
                key=batch.key,
                verdicts=tuple(verdict for part in parts for verdict in part.verdicts),
                promotions=tuple(promotion for part in parts for promotion in part.promotions),
            )

        return caller.each(judged, batches)

    def _by_chunk(
        self,
        caller: ModelCaller,
        items: Sequence[Item],
        entries: Callable[[Item], Iterator[NumberedText]],
        ask: Callable[[Item, Chunk], Iterable[Found]],
    ) -> list[list[list[Found]] | Failure]:
        """For each item, what each of its chunks gave. One failed chunk fails the item."""
        limit = self.policy.model.chunk_tokens * CHARS_PER_TOKEN
        jobs = [(item, chunk) for item in items for chunk in chunks_of(entries(item), limit)]

        def work(job: tuple[Item, Chunk]) -> list[Found] | Failure:
            item, chunk = job
            return _splitting(item.key, chunk, lambda part: ask(item, part), halves)

        found: dict[str, list[list[Found]]] = {item.key: [] for item in items}
        failures = {}
        for (item, _), result in zip(jobs, caller.each(work, jobs), strict=True):
            if isinstance(result, Failure):
                failures[item.key] = result
            else:
                found[item.key].append(result)
        return [failures.get(key) or chunks for key, chunks in found.items()]

    def _caller(self, budget: CallBudget, stage: str) -> ModelCaller:
        return ModelCaller(self.policy.model, self.api_key, budget, stage)

    def _brief(self, **inputs: object) -> dict[str, object]:
        wishes = self.policy.learning.model_dump(
            include={"language", "guidance"}, exclude_none=True
        )
        return wishes | inputs


def _splitting(
    key: str,
    whole: Part,
    ask: Callable[[Part], Iterable[Found]],
    split: Callable[[Part], Sequence[Part]],
) -> list[Found] | Failure:
    """Ask about the whole, and about ever smaller parts of whatever does not fit."""
    found: list[Found] = []
    parts = [whole]
    while parts:
        part = parts.pop(0)
        try:
            found += ask(part)
        except UnusableError as error:
            return Failure(key=key, reason=str(error))
        except TooLongError:
            if not (smaller := split(part)):
                return Failure(key=key, reason="even its smallest part ran over the length limit")
            parts[:0] = smaller
    return found
