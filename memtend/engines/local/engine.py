"""The `local` engine: no key, and no text leaves the machine."""

from collections.abc import Sequence
from dataclasses import dataclass

from memtend.engines.call_budget import CallBudget
from memtend.engines.local.curate import curate
from memtend.engines.local.judge import judge
from memtend.engines.local.summarize import summarize
from memtend.rules.judging.candidates import allowance
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.summary import Candidates, Summary, Transcript
from memtend.schemas.verdict import JudgeBatch, Judgement


@dataclass(frozen=True)
class LocalEngine:
    privacy: Privacy
    policy: Policy
    # Nothing is paid for, so there is nothing to commit on the way.
    group_size: int = 1_000_000

    def summarize(self, transcripts: Sequence[Transcript], budget: CallBudget) -> list[Summary]:
        learning = self.policy.learning
        lines = summarize([each.conversation for each in transcripts], self.privacy, learning)
        return [
            Summary(
                key=transcript.key,
                lines=tuple(found),
                allowance=allowance(transcript.conversation, self.privacy, learning),
            )
            for transcript, found in zip(transcripts, lines, strict=True)
        ]

    def curate(self, summaries: Sequence[Summary], budget: CallBudget) -> list[Candidates]:
        return [
            Candidates(
                key=each.key,
                candidates=tuple(
                    curate(each.lines, self.privacy)[
                        : each.allowance + sum(line.forgets for line in each.lines)
                    ]
                ),
            )
            for each in summaries
        ]

    def judge(self, batches: Sequence[JudgeBatch], budget: CallBudget) -> list[Judgement]:
        return judge(batches, self.policy)
