"""The `local` engine: no key, and no text leaves the machine."""

from collections.abc import Sequence
from dataclasses import dataclass

from memtend.engines.local import personal, shared
from memtend.engines.local.judging import judge
from memtend.engines.tab import Tab
from memtend.rules.candidates import allowance
from memtend.schemas.policy import Policy, Privacy
from memtend.schemas.summary import Harvest, Summary, Transcript
from memtend.schemas.verdict import Docket, Judgement


@dataclass(frozen=True)
class LocalEngine:
    privacy: Privacy
    policy: Policy
    # Nothing is paid for, so there is nothing to commit on the way.
    group_size: int = 1_000_000

    def summarize(self, transcripts: Sequence[Transcript], tab: Tab) -> list[Summary]:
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

    def curate(self, summaries: Sequence[Summary], tab: Tab) -> list[Harvest]:
        curate = shared.curate if self.privacy is Privacy.SHARED else personal.curate
        return [
            Harvest(key=summary.key, candidates=tuple(curate(summary.lines)[: summary.allowance]))
            for summary in summaries
        ]

    def judge(self, dockets: Sequence[Docket], tab: Tab) -> list[Judgement]:
        return judge(dockets, self.policy)
