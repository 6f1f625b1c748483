"""The `local` engine: no key, and no text leaves the machine."""

from collections.abc import Sequence
from dataclasses import dataclass

from memtend.engines.call_budget import CallBudget
from memtend.engines.local.judge import judge
from memtend.engines.local.selection import personal, shared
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
        summarize = shared.summarize if self.privacy is Privacy.SHARED else personal.summarize
        learning = self.policy.learning
        return [
            Summary(
                key=transcript.key,
                lines=tuple(summarize(transcript.conversation, learning)),
                allowance=allowance(transcript.conversation, self.privacy, learning),
            )
            for transcript in transcripts
        ]

    def curate(self, summaries: Sequence[Summary], budget: CallBudget) -> list[Candidates]:
        curate = shared.curate if self.privacy is Privacy.SHARED else personal.curate
        return [
            Candidates(
                key=summary.key, candidates=tuple(curate(summary.lines)[: summary.allowance])
            )
            for summary in summaries
        ]

    def judge(self, batches: Sequence[JudgeBatch], budget: CallBudget) -> list[Judgement]:
        return judge(batches, self.policy)
